import type { DesiredState } from '../../engine/model/desired-state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { dependenciesOf, type HeatStack } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.ts'
import type { Source } from '../argocd/application.ts'
import type { ControllerContext } from './context.ts'
import { SourceError } from '../../sources/source-error.ts'
import { missingCredentials, readCredentials } from '../../sources/credentials.ts'
import { blockingDependents, requireDependencies, type StackLookup } from './stack-dependencies.ts'
import { Downloads } from '../../sources/downloads.ts'
import { type ArchiveLookups, archivesIn, type EarlierReading, fetchIdOf } from '../../sources/fetch-id.ts'
import { readFileTree } from '../../sources/file-tree.ts'
import { lightLimits } from '../scheduling/light-limits.ts'
import { readAdoptData } from '../../sources/adopt-data.ts'
import { readParameters } from '../../sources/parameters.ts'
import { ObjectReader, type ObjectReaderOptions } from '../../sources/object-reader.ts'

export type ReaderContext = Pick<
  ControllerContext,
  | 'client'
  | 'cache'
  | 'references'
  | 'clouds'
  | 'fetcher'
  | 'fluxPoller'
  | 'downloadBudget'
  | 'limits'
  | 'outputsOf'
  | 'onHeavyStack'
>

export type Resolved = Pick<DesiredState<Cloud>, 'input' | 'notReady' | 'cloud' | 'adoptData' | 'fetchId' | 'settlesAt'>

interface Outcome {
  readonly resolved: Resolved
  /** No watch will tell when the source that failed is back. */
  readonly needsPoll: boolean
}

/** Gives the stored input that was last fetched and its `fetchId`, unless a retry asks for it to be fetched again. */
export type Fetched = () => { readonly id: string; readonly input: StackInput } | undefined

function storedReading(fetched: Fetched, metadata: Metadata): EarlierReading | undefined {
  const stored = fetched()
  const archives = stored && archivesIn(stored.id, metadata)
  return archives && { input: stored.input, archives }
}

/** Reads one stack's sources, and calls `onChange` when one that it read last has changed. */
export class SourceReader {
  /** The ConfigMaps and Secrets of the last reading. */
  objectsRead: Source[] = []
  readonly #context: ReaderContext
  readonly #stack: ObjectName
  readonly #downloads: Downloads
  readonly #onChange: () => void
  /** The last whole reading of this spec, if it has archives. The engine has none of an input that is still settling. */
  #lastReading: EarlierReading | undefined

  constructor(context: ReaderContext, stack: ObjectName, onChange: () => void) {
    this.#context = context
    this.#stack = stack
    this.#onChange = onChange
    const account = { budget: context.downloadBudget, owner: keyOf(stack) }
    this.#downloads = new Downloads(context.fetcher, context.limits, undefined, account)
  }

  async read({ metadata }: HeatStack, spec: Spec, fetched: Fetched, signal: AbortSignal): Promise<Outcome> {
    const { name } = this.#stack
    const reader = this.#newReader()
    let cloud: Resolved['cloud']
    try {
      cloud = await this.#credentials(reader, spec)
      requireDependencies(this.#otherStacks(), name, dependenciesOf(spec))
      const parameters = await readParameters(reader, spec)
      const adoptData = await readAdoptData(reader, spec)
      const files = await this.#readFiles(reader, spec, () => storedReading(fetched, metadata), signal)
      const resolved = {
        input: { ...files.input, ...parameters },
        notReady: undefined,
        cloud,
        adoptData,
        fetchId: files.usesUrls ? fetchIdOf(metadata, files.archives) : undefined,
      }
      return { resolved, needsPoll: false }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error
      return { resolved: { input: undefined, notReady: error.notReady, cloud }, needsPoll: Boolean(error.poll) }
    }
  }

  /** Reads only the credentials. Throws SourceError. */
  forLogin(spec: Spec): Promise<Resolved['cloud']> {
    return this.#credentials(this.#newReader(), spec)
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

  forgetDownloads(): void {
    this.#downloads.clear()
    this.#lastReading = undefined
  }

  close(): void {
    this.#downloads.clear()
    this.#context.references.clear(this.#onChange)
    this.#context.fluxPoller.clear(this.#onChange)
  }

  /** Ends the subscriptions of the reading before, and subscribes to whatever this one reads. */
  #newReader(): ObjectReader {
    const { client, limits, references, fluxPoller, outputsOf } = this.#context
    references.clear(this.#onChange)
    fluxPoller.clear(this.#onChange)
    this.objectsRead = []
    const options: ObjectReaderOptions = {
      client,
      limits,
      outputsOf,
      onRead: (kind, name) => {
        this.objectsRead.push({ kind, name: name.name })
        references.add(this.#onChange, kind, name)
      },
      onFluxSource: (source, seen) => fluxPoller.add(this.#onChange, source, seen),
    }
    return new ObjectReader(options, this.#stack.namespace)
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

  async #credentials(reader: ObjectReader, spec: Spec): Promise<Resolved['cloud']> {
    const cloud = await readCredentials(reader, this.#context.clouds, spec, keyOf(this.#stack))
    if (spec.cloud && !cloud) throw missingCredentials(spec.cloud.secretRef.name, this.#stack.namespace)
    return cloud
  }

  async #readFiles(
    reader: ObjectReader,
    spec: Spec,
    stored: () => EarlierReading | undefined,
    signal: AbortSignal,
  ): Promise<EarlierReading & { readonly usesUrls: boolean }> {
    // Links are found by parsing. The light worker leaves a large file unparsed, since it gives such a stack away.
    const { onHeavyStack, limits: given } = this.#context
    const limits = onHeavyStack ? { ...given, templateBytes: lightLimits(given).templateBytes } : given
    let asked: { readonly reading: EarlierReading | undefined } | undefined
    let archives: readonly ArchiveLookups[] = []
    const earlier = (): EarlierReading | undefined => (asked ??= { reading: this.#lastReading ?? stored() }).reading
    const onArchives = (lookups: readonly ArchiveLookups[]): void => void (archives = lookups)
    const input = await readFileTree({ reader, downloads: this.#downloads, earlier, onArchives, limits, signal }, spec)
    if (archives.length > 0) this.#lastReading = { input, archives }
    return { input, archives, usesUrls: asked !== undefined }
  }
}
