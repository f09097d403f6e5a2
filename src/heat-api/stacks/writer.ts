import { randomBytes } from 'node:crypto'
import { HEAT_STACKS, type HeatStack, requestValue, statusOf } from '../../api/heat-stack.ts'
import { API_VERSION, KIND, requestAnnotation } from '../../api/names.ts'
import { type SpecInput, specSchema } from '../../api/spec.ts'
import { type RequestName, REQUESTS } from '../../engine/model/desired-state.ts'
import { hasCode, type KubeClient, KubeError } from '../../kube/client.ts'
import { type Metadata, type ObjectName, pathOf } from '../../kube/objects.ts'
import type { Caller } from '../identity/caller.ts'
import { actionInProgress, ApiError, badRequest, notFound, unavailable } from '../protocol/errors.ts'
import { splitStatus } from '../protocol/query.ts'
import type { Credentials } from './credentials.ts'
import type { StackDirectory } from './directory.ts'
import { type InputFields, packInput, type RequestInput } from './input-secrets.ts'
import { NOTES_ANNOTATION, PROJECT_LABEL, STACK_ID_LABEL } from './names.ts'
import { type Notes, notesOf } from './notes.ts'
import type { StackSecrets } from './stack-secrets.ts'
import { isUnanswered } from './status.ts'
import { type LiveStack, summarise } from './summary.ts'

/** How long a caller waits for the operator to answer a request, its own or the one before it. */
const ANSWER_MILLIS = 15_000
/** A request that has taken this long stores nothing more, because its Secrets may soon count as left over. */
const WRITE_MILLIS = 60_000

/** What one command changes in a HeatStack. */
export interface Change {
  readonly notes?: Partial<Notes>
  readonly spec?: Partial<SpecInput>
  readonly input?: RequestInput
  /** Replaces the stack's credential with one of this caller's. */
  readonly credentialOf?: Caller
  /** The start of each annotation's value, and what follows its token. */
  readonly requests?: Partial<Record<RequestName, { readonly value?: string; readonly reason?: string }>>
  /** Whether deleting the HeatStack leaves its resources and keeps no state. False takes that back. */
  readonly forget?: boolean
}

export interface WriterOptions {
  readonly client: KubeClient
  readonly directory: StackDirectory
  readonly secrets: StackSecrets
  readonly credentials: Credentials
}

interface Identity {
  readonly id: string
  readonly name: string
}

/** Writes commands to HeatStacks. Each is one write that names the version which it was made from. */
export class StackWriter {
  readonly #options: WriterOptions

  constructor(options: WriterOptions) {
    this.#options = options
  }

  /** Throws ApiError. */
  async create(
    caller: Caller,
    name: ObjectName,
    identity: Identity,
    change: Change & { readonly notes: Notes },
  ): Promise<void> {
    const metadata = {
      name: name.name,
      labels: { [PROJECT_LABEL]: caller.projectId, [STACK_ID_LABEL]: identity.id },
      annotations: { [NOTES_ANNOTATION]: JSON.stringify(change.notes), [requestAnnotation('start-over')]: identity.id },
    }
    await this.#withSecrets(name, identity, { ...change, credentialOf: caller }, (fields) => {
      const spec = { ...change.spec, ...fields, stackId: identity.id, stackName: identity.name }
      return this.#options.client.create(pathOf(HEAT_STACKS, { namespace: name.namespace }), {
        apiVersion: API_VERSION,
        kind: KIND,
        metadata,
        spec,
      })
    }).catch((error: unknown) => {
      throw hasCode(error, 409) ? stackExists(identity.name) : error
    })
  }

  /**
   * `decide` is asked again whenever another caller has changed the stack first, and a request of the same kind waits until
   * the operator has answered that caller's. Gives the HeatStack as it is stored. Throws ApiError.
   */
  async change(first: LiveStack, decide: (stack: LiveStack) => Change | Promise<Change>): Promise<HeatStack> {
    const end = performance.now() + ANSWER_MILLIS
    for (let stack = first; ; stack = await this.#reread(stack)) {
      const change = await decide(stack)
      const { object } = stack
      const isTaken = requestsIn(change).some(([request]) => isUnanswered(object, statusOf(object), request))
      const stored = isTaken
        ? await this.#options.directory.untilChanged(stack.metadata, 250)
        : await this.#write(stack, change)
      if (stored) return stored
      if (performance.now() > end) throw actionInProgress(stack.name, splitStatus(stack.status).action)
    }
  }

  /** Throws ApiError if the operator refuses the request that `stored` carries, or does not answer. */
  async untilAnswered(first: LiveStack, stored: HeatStack, request: RequestName): Promise<void> {
    for (const end = performance.now() + ANSWER_MILLIS; performance.now() < end;) {
      const { object } = await this.#reread(first)
      // Another caller replaces a value only once it has been answered.
      if (requestValue(object, request) !== requestValue(stored, request)) return
      const status = statusOf(object)
      const answer = isUnanswered(object, status, request) ? undefined : status.requests?.[request]
      if (answer?.result === 'Refused') throw badRequest(answer.message)
      if (answer) return
      await this.#options.directory.untilChanged(first.metadata, 250)
    }
    throw unavailable('The request is stored, but no operator has answered it yet.')
  }

  async delete(stack: LiveStack): Promise<void> {
    const { client, directory } = this.#options
    await client.delete(pathOf(HEAT_STACKS, stack.metadata), stack.metadata.uid)
    const isBehind = (): boolean => {
      const watched = directory.watched(stack.metadata)?.metadata
      return watched?.uid === stack.metadata.uid && !watched.deletionTimestamp
    }
    for (let waits = 0; waits < 20 && isBehind(); waits++) await directory.untilChanged(stack.metadata, 100)
  }

  /** Waits for as long as for an answer, and no longer. */
  async untilGone({ metadata }: LiveStack): Promise<void> {
    const { directory } = this.#options
    const isThere = (): boolean => directory.watched(metadata)?.metadata.uid === metadata.uid
    for (const end = performance.now() + ANSWER_MILLIS; isThere() && performance.now() < end;)
      await directory.untilChanged(metadata, 250)
  }

  async #reread({ metadata, id, name }: LiveStack): Promise<LiveStack> {
    const stack = await this.#options.directory.read(metadata)
    if (stack?.id !== id) throw notFound('Stack', name)
    return stack
  }

  /** Undefined if another caller came first. */
  async #write(stack: LiveStack, change: Change): Promise<HeatStack | undefined> {
    const stored = await this.#withSecrets(stack.metadata, stack, change, (fields) =>
      this.#patch(stack, change, fields),
    ).catch((error: unknown) => {
      if (!hasCode(error, 404, 409, 422) || (error.code === 422 && error.causes.length > 0)) throw error
    })
    if (!stored) return undefined
    const kept = summarise(stored).secrets
    await this.#options.secrets.deleteInputs(
      stack.metadata.namespace,
      stack.secrets.filter((name) => !kept.includes(name)),
    )
    return stored
  }

  /** The operator's writes of the status change the HeatStack's version too, so the patch tests only what callers change. */
  #patch({ object }: LiveStack, change: Change, fields: Partial<SpecInput>): Promise<HeatStack> {
    const { uid, generation, annotations } = object.metadata
    const requests = requestsIn(change).map(([request, { value = '', reason }]): [string, string] => [
      requestAnnotation(request),
      `${value}@${randomBytes(8).toString('hex')}${reason ? ` ${reason}` : ''}`,
    ])
    const changed = {
      ...annotations,
      ...Object.fromEntries(requests),
      ...(change.forget !== undefined && { [requestAnnotation('forget')]: change.forget ? uid : '' }),
      [NOTES_ANNOTATION]: JSON.stringify({ ...notesOf(object.metadata), ...change.notes }),
    }
    return this.#options.client.patch(pathOf(HEAT_STACKS, object.metadata), [
      { op: 'test', path: '/metadata/uid', value: uid },
      { op: 'test', path: '/metadata/generation', value: generation },
      { op: 'test', path: '/metadata/annotations', value: annotations },
      { op: 'replace', path: '/metadata/annotations', value: changed },
      ...(change.spec || Object.keys(fields).length > 0
        ? [{ op: 'replace', path: '/spec', value: { ...specSchema.parse(object.spec), ...change.spec, ...fields } }]
        : []),
    ])
  }

  /** Makes the Secrets that a change needs, and removes them again if the API server refuses the HeatStack. */
  async #withSecrets(
    stack: ObjectName,
    identity: Identity,
    { input, credentialOf: caller }: Change,
    write: (fields: Partial<InputFields & Pick<SpecInput, 'cloud'>>) => Promise<HeatStack>,
  ): Promise<HeatStack> {
    const { secrets, credentials, directory } = this.#options
    const began = performance.now()
    const packed = input && packInput(identity.id, input)
    const inputs: Metadata[] = []
    let credential: Metadata | undefined
    let isSent = false
    try {
      credential = caller && (await credentials.create(caller, stack, identity))
      for (const secret of packed?.secrets ?? []) inputs.push(await secrets.create(stack, secret))
      if (performance.now() - began > WRITE_MILLIS) throw unavailable('Storing the request took too long; try again.')
      isSent = true
      const stored = await write({
        ...packed?.fields,
        ...(credential && { cloud: { secretRef: { name: credential.name } } }),
      })
      await Promise.allSettled([credential && credentials.markUsed(credential), directory.untilWatched(stored)])
      return stored
    } catch (error) {
      // After a time-out or a server's error, the HeatStack may have been written.
      if (isSent && !(error instanceof KubeError && error.code < 500)) throw error
      await Promise.allSettled([
        ...inputs.map((secret) => secrets.delete(secret)),
        caller && credential && credentials.remove(caller, credential),
      ])
      throw error
    }
  }
}

function requestsIn({ requests = {} }: Change): [RequestName, { readonly value?: string; readonly reason?: string }][] {
  return REQUESTS.flatMap((name) => (requests[name] ? [[name, requests[name]]] : []))
}

export function stackExists(name: string): ApiError {
  return new ApiError(409, 'StackExists', `The Stack (${name}) already exists.`)
}
