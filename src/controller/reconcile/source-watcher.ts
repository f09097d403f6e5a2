import { isDeepStrictEqual } from 'node:util'
import type { DesiredState } from '../../engine/model/desired-state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { dependenciesOf, type HeatStack, requestValue } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { backoff } from '../../runtime/backoff.ts'
import { systemRandom } from '../../runtime/system-clock.ts'
import { type DataKind, keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import type { ControllerContext } from './context.ts'
import { SourceError } from '../../sources/source-error.ts'
import { missingCredentials, readCredentials } from '../../sources/credentials.ts'
import { blockingDependents, requireDependencies, type StackLookup } from './stack-dependencies.ts'
import { Downloads } from '../../sources/downloads.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import { lightLimits } from '../scheduling/light-limits.ts'
import { readAdoptData } from '../../sources/adopt-data.ts'
import { readParameters } from '../../sources/parameters.ts'
import { ObjectReader } from '../../sources/object-reader.ts'

const FIRST_POLL_MILLIS = 800
const LONGEST_POLL_MILLIS = 120_000

type SourcesContext = Pick<
  ControllerContext,
  | 'client'
  | 'cache'
  | 'references'
  | 'clouds'
  | 'fetcher'
  | 'downloadBudget'
  | 'limits'
  | 'settleMillis'
  | 'outputsOf'
  | 'onHeavyStack'
>

export type Resolved = Pick<DesiredState<Cloud>, 'input' | 'notReady' | 'cloud' | 'adoptData' | 'fetchId'>

/** Gives the input that holds what the spec's URLs served, if they need not be fetched again. */
export type Fetched = () => StackInput | undefined

export function fetchIdOf({ uid, generation }: Metadata): string {
  return `${uid} ${generation}`
}

function isSame(a: Resolved, b: Resolved): boolean {
  const compared = ({ input, notReady, cloud, adoptData }: Resolved): unknown => [
    input,
    notReady,
    cloud?.credentials,
    adoptData,
  ]
  return isDeepStrictEqual(compared(a), compared(b))
}

/** What makes every source be read again, and take effect at once. */
function specVersionOf(object: HeatStack): string {
  const { generation, deletionTimestamp } = object.metadata
  return JSON.stringify([generation, deletionTimestamp, requestValue(object, 'retry')])
}

/** One stack's sources: read when something that they came from changes, and handed on once that has settled. */
export class SourceWatcher {
  readonly #context: SourcesContext
  readonly #stack: ObjectName
  readonly #downloads: Downloads
  readonly #onChange: () => void
  #specVersion = ''
  #reading = new AbortController()
  #accepted: Resolved | undefined
  #hadInput = false
  #pending: { readonly resolved: Resolved; readonly at: number } | undefined
  #cancelValues: readonly (string | undefined)[] = []
  #busy = false
  #readAt = 0
  #polls = 0

  constructor(context: SourcesContext, stack: ObjectName, wake: () => void) {
    this.#context = context
    this.#stack = stack
    const account = { budget: context.downloadBudget, owner: keyOf(stack) }
    this.#downloads = new Downloads(context.fetcher, context.limits, undefined, account)
    this.#onChange = (): void => {
      this.#readAt = 0
      wake()
    }
  }

  /** The time until `current` may give something else although nothing has changed. */
  get nextMillis(): number | undefined {
    const next = Math.min(this.#readAt, this.#pending?.at ?? Infinity)
    return next === Infinity ? undefined : Math.max(0, next - performance.now())
  }

  /** Other input than the last that `current` gave may be on its way. */
  get unsettled(): boolean {
    return this.#busy || this.#pending !== undefined || this.#readAt === 0
  }

  /** A download for an outdated spec must not hold the new one, or a delete, back. */
  notice(object: HeatStack | undefined): void {
    if (!object || specVersionOf(object) !== this.#specVersion) this.#reading.abort()
  }

  /** Undefined if `notice` interrupted it. */
  async current(object: HeatStack, spec: Spec, fetched: Fetched): Promise<Resolved | undefined> {
    if (specVersionOf(object) !== this.#specVersion) this.#begin(specVersionOf(object))
    if (performance.now() >= this.#readAt) {
      this.#reading = new AbortController()
      const { signal } = this.#reading
      this.#busy = true
      try {
        this.#consider(await this.#read(object, spec, fetched, signal))
      } catch (error) {
        this.#readAt = 0
        if (signal.aborted) return undefined
        throw error
      } finally {
        this.#busy = false
      }
    }
    const cancelled = this.#hasNewCancel(object)
    if (this.#pending && (cancelled || performance.now() >= this.#pending.at)) this.#accept(this.#pending.resolved)
    return this.#accepted
  }

  /** Reads only the credentials. */
  async forLogin(spec: Spec): Promise<Pick<Resolved, 'cloud' | 'notReady'>> {
    const reader = this.#newReader()
    // That reader has taken the place of the last one's subscriptions.
    this.#readAt = 0
    try {
      return { cloud: await this.#credentials(reader, spec), notReady: undefined }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error
      return { cloud: undefined, notReady: error.notReady }
    }
  }

  /** Reads no source. The saved credentials stand in for a Secret that is gone. */
  async forDeletion(spec: Spec, savedCredentials: string | undefined): Promise<Resolved> {
    const { clouds } = this.#context
    const reader = this.#newReader()
    const owner = keyOf(this.#stack)
    const notReady = blockingDependents(this.#otherStacks(), this.#stack.name)
    try {
      const cloud = await readCredentials(reader, clouds, spec, owner)
      const saved = !cloud && savedCredentials !== undefined ? clouds.restore(savedCredentials, owner) : undefined
      return { input: undefined, notReady, cloud: cloud ?? saved }
    } catch (error) {
      if (!(error instanceof SourceError) || error.poll) throw error
      const needed = savedCredentials !== undefined && spec.deletionPolicy !== 'Abandon'
      return { input: undefined, notReady: notReady ?? (needed ? error.notReady : undefined), cloud: undefined }
    }
  }

  close(): void {
    this.#reading.abort()
    this.#downloads.clear()
    this.#context.references.clear(this.#onChange)
  }

  /** Ends the subscriptions of the reading before, and subscribes to whatever this one reads. */
  #newReader(): ObjectReader {
    const { client, limits, references, outputsOf } = this.#context
    references.clear(this.#onChange)
    const onRead = (kind: DataKind, name: ObjectName): void => references.add(this.#onChange, kind, name)
    return new ObjectReader({ client, limits, outputsOf, onRead }, this.#stack.namespace)
  }

  #otherStacks(): StackLookup {
    const { references, cache } = this.#context
    const { namespace } = this.#stack
    return {
      get: (name) => {
        references.add(this.#onChange, 'HeatStack', { namespace, name })
        return cache.summaries.get({ namespace, name })
      },
      list: () => cache.summaries.list(namespace),
    }
  }

  /** A new cancel or rollback is meant for a change that is still settling too, so the engine must see both at once. */
  #hasNewCancel(object: HeatStack): boolean {
    const before = this.#cancelValues
    this.#cancelValues = [requestValue(object, 'cancel'), requestValue(object, 'rollback')]
    return this.#cancelValues.some((value, index) => value && value !== before[index])
  }

  #begin(specVersion: string): void {
    this.#specVersion = specVersion
    this.#downloads.clear()
    this.#pending = undefined
    this.#hadInput = false
    this.#readAt = 0
    this.#polls = 0
  }

  /** Argo CD applies a ConfigMap and its HeatStack one after the other, so a lone change waits for its companions. */
  #consider(resolved: Resolved): void {
    if (!this.#accepted || !this.#hadInput) this.#accept(resolved)
    else if (isSame(resolved, this.#accepted)) this.#pending = undefined
    else if (!this.#pending || !isSame(resolved, this.#pending.resolved)) {
      this.#pending = { resolved, at: performance.now() + this.#context.settleMillis }
    }
  }

  #accept(resolved: Resolved): void {
    this.#accepted = resolved
    this.#pending = undefined
    this.#hadInput ||= resolved.input !== undefined
  }

  async #credentials(reader: ObjectReader, spec: Spec): Promise<Resolved['cloud']> {
    const cloud = await readCredentials(reader, this.#context.clouds, spec, keyOf(this.#stack))
    if (spec.cloud && !cloud) throw missingCredentials(spec.cloud.secretRef.name, this.#stack.namespace)
    return cloud
  }

  async #read({ metadata }: HeatStack, spec: Spec, fetched: Fetched, signal: AbortSignal): Promise<Resolved> {
    // Links are found by parsing. The light worker leaves a large file unparsed, since it gives such a stack away.
    const { onHeavyStack, limits: given } = this.#context
    const limits = onHeavyStack ? { ...given, templateBytes: lightLimits(given).templateBytes } : given
    const { name } = this.#stack
    const reader = this.#newReader()
    this.#readAt = Infinity
    let cloud: Resolved['cloud']
    try {
      cloud = await this.#credentials(reader, spec)
      requireDependencies(this.#otherStacks(), name, dependenciesOf(spec))
      const parameters = await readParameters(reader, spec)
      const adoptData = await readAdoptData(reader, spec)
      let urls: { readonly stored: StackInput | undefined } | undefined
      const stored = (): StackInput | undefined => (urls ??= { stored: fetched() }).stored
      const tree = await readFileTree({ reader, downloads: this.#downloads, stored, limits, signal }, spec)
      this.#polls = 0
      return {
        input: { ...tree, ...parameters },
        notReady: undefined,
        cloud,
        adoptData,
        fetchId: urls && fetchIdOf(metadata),
      }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error
      const pollAt = error.poll
        ? performance.now() + backoff(++this.#polls, FIRST_POLL_MILLIS, LONGEST_POLL_MILLIS, systemRandom)
        : Infinity
      this.#readAt = Math.min(this.#readAt, pollAt)
      return { input: undefined, notReady: error.notReady, cloud }
    }
  }
}
