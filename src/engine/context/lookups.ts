import type { Lookup } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { Secret, type Term } from '../../hot/value/value.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import type { Connection } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import type { State } from '../state/state.ts'
import type { StackContext } from './stack-context.ts'

/** The connection for a region. Without a region it is the stack's own. */
export function connectionFor(connection: Connection | undefined, region: string | undefined): Connection {
  const found = region === undefined ? connection : connection?.inRegion?.(region)
  if (found) return found
  throw new Failure('Credentials', 'this needs a cloud, and spec.cloud is not set')
}

export function lookupDigest(state: State, { kind, value }: Lookup): string {
  return state.digest(`${kind}:${value}`)
}

/** Turns the names in a template into ids, among the stack's own objects first and then in the cloud. */
export class Lookups {
  readonly #stack: Pick<StackContext, 'state' | 'catalogue'>
  readonly #connection: Connection | undefined
  readonly #signal: AbortSignal
  #pinned: ReadonlySet<string> | undefined

  constructor(
    stack: Pick<StackContext, 'state' | 'catalogue'>,
    connection: Connection | undefined,
    signal: AbortSignal,
  ) {
    this.#stack = stack
    this.#connection = connection
    this.#signal = signal
  }

  /** The stack's own object that a look-up of this kind would find by its id. Some ids are names, such as a key pair's. */
  ownObject(kind: string, id: string): Instance | undefined {
    return this.#stack.state.withId(id).find(({ type }) => this.#stack.catalogue.serves?.(type, kind))
  }

  async find(kind: string, nameOrId: string, region?: string): Promise<string> {
    if (this.ownObject(kind, nameOrId)) return nameOrId
    return connectionFor(this.#connection, region).lookup(kind, nameOrId, this.#signal)
  }

  /** Throws TemplateError if the cloud has no such object, unless it had one when the input first named it. */
  async verify(lookup: Lookup, region?: string): Promise<void> {
    const { state } = this.#stack
    const { kind, value, secret, place } = lookup
    this.#pinned ??= new Set(state.all().flatMap((each) => (isReady(each) ? each.pins.map(([name]) => name) : [])))
    if (this.#pinned.has(`${kind}:${value}`) || state.record.verified.includes(lookupDigest(state, lookup))) return
    if (secret) state.secrets.noticeTerm(new Secret(value))
    await this.find(kind, value, region).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.category !== 'Template') throw error
      throw TemplateError.at(place, error.message)
    })
  }

  async availabilityZones(region?: string): Promise<Term> {
    return connectionFor(this.#connection, region).availabilityZones?.(this.#signal) ?? []
  }
}
