import type { IncomingHttpHeaders } from 'node:http'
import type { z } from 'zod'
import type { Account } from './accounts.ts'
import type { Simulation, Token } from './simulation.ts'

/** Who acts, and on which cloud. */
export interface Actor {
  readonly simulation: Simulation
  readonly who: Account
}

export interface ApiCall extends Actor {
  readonly token: Token
  readonly url: URL
  readonly body: unknown
  readonly requestId: string
  /** The part of the microversion after the dot. */
  readonly minor: number
}

export interface Reply {
  readonly status: number
  readonly body?: object
  /** Sent in place of a JSON body. */
  readonly text?: string
  readonly headers?: Readonly<Record<string, string>>
}

/** By method and path, as in `GET servers/:/tags`. The handler gets the segments that stand for each colon. */
export type Routes = Readonly<Record<string, (call: ApiCall, ...parts: string[]) => Reply>>

export interface Service {
  /** The first segment of its URLs, and its name in a microversion header. */
  readonly name: 'identity' | 'compute' | 'network' | 'volume' | 'image'
  readonly version: string
  /** `newerMax` is the maximum of current releases. */
  readonly microversions?: {
    readonly major: number
    readonly min: number
    readonly max: number
    readonly newerMax?: number
  }
  readonly routes: Routes
  /** Answers the requests that need no token. */
  open?(simulation: Simulation, route: string, headers: IncomingHttpHeaders, body: unknown): Reply | undefined
  errorBody(refusal: Refusal): object
}

/** An answer that is not a success. Only Neutron shows the `type`. */
export class Refusal extends Error {
  readonly status: number
  readonly type: string | undefined

  constructor(status: number, message: string, type?: string) {
    super(message)
    this.status = status
    this.type = type
  }
}

export function refuse(status: number, message: string, type?: string): never {
  throw new Refusal(status, message, type)
}

export function parse<T>(shape: z.ZodType<T>, data: unknown): T {
  const result = shape.safeParse(data)
  if (result.success) return result.data
  const [issue] = result.error.issues
  if (issue?.code === 'unrecognized_keys') refuse(400, `Unrecognized attribute(s) '${issue.keys.join(', ')}'`)
  return refuse(400, `Invalid input for ${issue?.path.join('/')}. Reason: ${issue?.message}.`)
}

export function ok(body: object): Reply {
  return { status: 200, body }
}

export function accepted(body?: object): Reply {
  return { status: 202, body }
}

export const NO_CONTENT: Reply = { status: 204 }

export function owns({ who }: Actor, row: { readonly project_id: string }): boolean {
  return who.admin || row.project_id === who.projectId
}

export function requireAdmin({ who }: Actor, rule: string): void {
  if (!who.admin) refuse(403, `Policy doesn't allow ${rule} to be performed.`, 'PolicyNotAuthorized')
}

const FAULT_NAMES = new Map([
  [400, 'badRequest'],
  [403, 'forbidden'],
  [404, 'itemNotFound'],
  [409, 'conflictingRequest'],
  [413, 'overLimit'],
])

/** Nova's and Cinder's form of an error. */
export function namedFault({ status, message }: Refusal): object {
  return { [FAULT_NAMES.get(status) ?? 'computeFault']: { code: status, message } }
}

/** Runs the one action that a request's body names. */
export function runAction<T>(
  actions: Readonly<Record<string, (call: ApiCall, row: T, argument: unknown) => Reply | void>>,
  call: ApiCall,
  row: T,
): Reply {
  const [name, argument] = Object.entries(call.body ?? {})[0] ?? ['', undefined]
  const action = new Map(Object.entries(actions)).get(name) ?? refuse(400, `There is no such action: ${name}`)
  return action(call, row, argument) ?? accepted()
}
