import type { DeletionPolicy, StackInput } from '../../hot/core/definition.ts'
import { type Dict, equal, reveal, type Term, type TermDict, type Value } from '../../hot/value/value.ts'
import type { Instance } from '../machine/instance.ts'
import type { OperationKind } from '../machine/operation.ts'
import { operationOf, type StackRecord } from '../machine/stack-record.ts'
import { maskDict, revealDict } from '../masking/mask-dict.ts'
import { SecretIndex } from '../masking/secret-index.ts'
import type { CloudIdentity } from '../model/desired-state.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import type { DriftRow, ResourceRow, StoredEvent } from '../model/stack-status.ts'
import { entries } from '../resource/coerce.ts'
import { resolveNames } from '../resource/resolve-names.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import { ownedIn } from '../state/owned-objects.ts'
import { resourceRows } from '../state/resource-status.ts'
import { SignalRouter } from '../state/signal-router.ts'
import { readState, type State } from '../state/state.ts'
import { type Dependencies, dependenciesIn } from './dependencies.ts'
import { type Lifecycle, lifecycleOf } from './documents.ts'
import { type ExportedState, exportState } from './export-state.ts'
import { appliedInput, maskedSources, type StoredInput } from './stored-input.ts'

/** What state knows of one resource, beyond its row in status. */
export interface ResourceDetails {
  readonly kind: Instance['kind']
  /** The built-in type that implements it, after the resource registry is applied. */
  readonly builtinType: string
  readonly ownership: Instance['ownership']
  readonly deletionPolicy: DeletionPolicy
  /** As last applied. */
  readonly properties: Dict
  /** When the last operation that worked on it began to do so, in milliseconds since the epoch. */
  readonly startedAt: number | undefined
  readonly createdAt: number | undefined
  readonly updatedAt: number | undefined
}

/** A resource's row, with what it takes to present a nested stack as a stack. */
export interface ResourceRecord
  extends ResourceRow, Pick<ResourceDetails, 'kind' | 'builtinType' | 'createdAt' | 'updatedAt'> {
  readonly physicalName: string
  /** When its last step began. */
  readonly startedAt: number | undefined
  /** A signal has asked the group for another size, and scaling has yet to begin. */
  readonly willScale: boolean
}

/** Not masked. */
export interface ResourceContents {
  readonly properties: Dict
  readonly metadata: Value
  /** What its type has stored, such as a generated password. */
  readonly data: Dict
}

/** One resource's part in an operation, in milliseconds since the epoch. */
export interface ResourceTiming {
  readonly path: string
  readonly status: string
  readonly startedAt: number
  /** Absent while it is in progress, and if the operation stopped first. */
  readonly endedAt: number | undefined
}

export interface StoredSnapshot {
  readonly name: string
  readonly revision: string
  readonly time: number
  readonly status: string
  /** Why it failed. */
  readonly reason: string | undefined
  /** The resources that have a snapshot in the cloud. */
  readonly paths: readonly string[]
}

/** Where a resource's signals go. The token is a secret: it is all that a caller needs. */
export interface SignalAddress extends NonNullable<ReturnType<SignalRouter['open']>> {
  readonly token: string
}

/**
 * Answers questions from a stack's stored documents alone, and changes nothing. Secrets are masked as in status unless a
 * method says otherwise, and a path may be given as it is shown, with a mask in it.
 */
export class StoredStack {
  readonly #state: State

  constructor(documents: ReadonlyMap<string, string>) {
    this.#state = readState(documents)
  }

  get stackId(): string {
    return this.#state.record.stackId
  }

  get cloud(): CloudIdentity | undefined {
    return this.#state.record.cloud
  }

  get lifecycle(): Lifecycle {
    return lifecycleOf(this.#state.record)
  }

  /** Times are in milliseconds since the epoch. A stack that state format 1 stored has none until its next operation. */
  summary(): Pick<StackRecord, 'description' | 'tags' | 'createdAt' | 'updatedAt' | 'deletedAt'> {
    const { description, tags, createdAt, updatedAt, deletedAt } = this.#state.record
    return { description: description && this.#state.secrets.scrub(description), tags, createdAt, updatedAt, deletedAt }
  }

  /** The kind of the operation that has begun and not ended. */
  get operation(): OperationKind | undefined {
    return operationOf(this.#state.record)?.kind
  }

  /** Whether the stored plan has this id, and is that of a create or an update. */
  isPlanOfInput(id: string): boolean {
    const { plan } = this.#state.record
    return plan?.id === id && plan.ofInput === true
  }

  /** One row for each path, at every depth. */
  resources(): ResourceRow[] {
    return this.#state.secrets.mask(resourceRows(this.#state, undefined, 0))
  }

  /** `clear` leaves paths, types and ids as they are. A reason is always masked. */
  records({ clear }: { readonly clear: boolean }): ResourceRecord[] {
    const { secrets } = this.#state
    const instances = this.#state.current()
    return resourceRows(this.#state, undefined, 0).flatMap((row, index) => {
      const instance = instances[index]
      if (!instance) return []
      const { kind, type: builtinType, physicalName, createdAt, updatedAt, timing, rescale } = instance
      const shown = clear
        ? { ...row, physicalName, reason: row.reason && secrets.scrub(row.reason) }
        : secrets.mask({ ...row, physicalName })
      return {
        ...shown,
        kind,
        builtinType,
        createdAt,
        updatedAt,
        startedAt: timing?.startedAt,
        willScale: rescale === true,
      }
    })
  }

  unmaskedResource(path: string): ResourceContents | undefined {
    const instance = this.#instanceAt(path)
    if (!instance) return undefined
    const { properties, attempted = properties, metadata, data } = instance
    return { properties: revealDict(attempted), metadata: reveal(metadata), data: revealDict(data) }
  }

  /** Not masked: the input that the stack last began to go to, or has gone back to. */
  unmaskedInput(): StackInput | undefined {
    const { latest } = this.#state.record
    return latest !== undefined && this.#state.hasRevision(latest)
      ? this.#state.revision(latest)
      : appliedInput(this.#state)
  }

  /** Not masked. Undefined unless state still has it, as it does for each snapshot. */
  unmaskedRevision(revision: string): StackInput | undefined {
    return this.#state.hasRevision(revision) ? this.#state.revision(revision) : undefined
  }

  resource(path: string): ResourceDetails | undefined {
    const instance = this.#instanceAt(path)
    if (!instance) return undefined
    const { kind, type: builtinType, ownership, deletionPolicy, properties, timing, createdAt, updatedAt } = instance
    return {
      kind,
      builtinType,
      ownership,
      deletionPolicy,
      properties: maskDict(properties),
      startedAt: timing?.startedAt,
      createdAt,
      updatedAt,
    }
  }

  /** A resource's properties with the names that the template gave in place of ids, and the id of each of those names. */
  async namedProperties(
    path: string,
    catalogue: Catalogue<unknown>,
  ): Promise<{ readonly properties: Dict; readonly ids: Dict } | undefined> {
    const instance = this.#instanceAt(path)
    if (!instance) return undefined
    const schema = catalogue.types.get(instance.type)?.properties ?? {}
    const named = await resolveNames(schema, instance.properties, (kind, id) => {
      const [pin] = instance.pins.find(([name, pinned]) => pinned === id && name.startsWith(`${kind}:`)) ?? []
      return Promise.resolve(pin?.slice(kind.length + 1) ?? id)
    })
    const { secrets } = this.#state
    const [properties, resolved] = [maskDict(secrets.markOutputs(named)), maskDict(instance.properties)]
    const plain = maskDict(named)
    return { properties, ids: new Map([...resolved].filter(([name, value]) => !equal(value, plain.get(name) ?? null))) }
  }

  /** A resource's `metadata` key. For a handle it also has the signals by their ids, as in Heat. */
  metadata(path: string): Dict | undefined {
    const instance = this.#instanceAt(path)
    if (!instance) return undefined
    const [own, signals] = [entries(instance.metadata), entries(instance.data.get('signals') ?? null)]
    return maskDict(this.#state.secrets.markOutputs(new Map([...(own ?? []), ...(signals ?? [])])))
  }

  /** Oldest first. */
  events(): readonly StoredEvent[] {
    return this.#state.secrets.mask(this.#state.events.all())
  }

  /** The last good values. Undefined until there are any. */
  outputs(): Dict | undefined {
    const { outputs, secrets } = this.#state
    return outputs && maskDict(secrets.markOutputs(outputs.values))
  }

  /** Not masked, for another stack's parameters. Each secret is a `Secret`. */
  unmaskedOutputs(): TermDict | undefined {
    return this.#state.outputs?.values
  }

  /** The files of the last revision that completed. */
  input(): StoredInput | undefined {
    const input = appliedInput(this.#state)
    return input && maskedSources(this.#state, input)
  }

  /** The dependency graph by path, implicit dependencies included. */
  dependencies(): Map<string, Dependencies> {
    return dependenciesIn(this.#state)
  }

  /** The resources that the last operation worked on. */
  timings(): ResourceTiming[] {
    const instances = this.#state.current()
    const last = instances.reduce((most, { timing }) => Math.max(most, timing?.serial ?? 0), 0)
    const timings = instances.flatMap(({ path, action, status, timing }) =>
      timing?.serial === last
        ? [{ path, status: `${action}_${status}`, startedAt: timing.startedAt, endedAt: timing.endedAt }]
        : [],
    )
    return this.#state.secrets.mask(timings)
  }

  /** Undefined until the first comparison with the cloud. */
  drift(): readonly DriftRow[] | undefined {
    return this.#state.secrets.mask(this.#state.record.drift)
  }

  snapshots(): StoredSnapshot[] {
    const { record, secrets } = this.#state
    return record.snapshots.map(({ name, revision, parts, time, status, reason }) => ({
      name,
      revision,
      time,
      status,
      reason: reason && secrets.scrub(reason),
      paths: secrets.mask(parts).map(({ path }) => path),
    }))
  }

  /** The objects of these built-in types that deleting the stack would delete: not external, and not retained. */
  objectsToDelete(isOfInterest: (type: string) => boolean): Pick<ResourceRow, 'path' | 'type' | 'physicalId'>[] {
    const state = this.#state
    const isRetained = (instance: Instance | undefined): boolean =>
      instance !== undefined && (instance.deletionPolicy === 'Retain' || isRetained(state.byKey(instance.parent)))
    return state
      .all()
      .filter((each) => isOfInterest(each.type) && each.id !== '' && each.ownership !== 'external' && !isRetained(each))
      .map(({ path, declaredType: type, id: physicalId }) => state.secrets.mask({ path, type, physicalId }))
  }

  /** Which of these objects the stack owns or is about to adopt. `stack` is its `namespace/name`. */
  owned(stack: string, ids: ReadonlySet<string>): ObjectOwner[] {
    return ownedIn(this.#state, stack, ids)
  }

  /** Not masked: the endpoints of its resources, by their tokens. `signalUrl` is as in `StackOptions`. */
  signalRouter(stack: {
    readonly name?: string
    readonly catalogue: Catalogue<unknown>
    readonly signalUrl: string | undefined
  }): SignalRouter {
    return new SignalRouter({ ...stack, state: this.#state })
  }

  /** Undefined for a resource that has no endpoint. */
  signalAddress(path: string, catalogue: Catalogue<unknown>, signalUrl?: string): SignalAddress | undefined {
    const token = this.#instanceAt(path)?.token
    if (!token) return undefined
    const endpoint = this.signalRouter({ catalogue, signalUrl }).open(token)
    return endpoint && { ...endpoint, token }
  }

  /** Not masked: what another stack needs in order to adopt this one's resources. */
  export(): ExportedState {
    return exportState(this.#state)
  }

  /** As `secretMasker`, and with the secrets in this stack's properties too. */
  secretMasker(terms: readonly Term[]): (text: string) => string {
    return secretMasker([...terms, ...this.#state.all().map(({ properties }) => properties)])
  }

  #instanceAt(path: string): Instance | undefined {
    return this.#state.at(this.#state.secrets.realPath(path)).at(-1)
  }
}

/** A function that masks, in any text, the values that are marked as secret in these terms. */
export function secretMasker(terms: readonly Term[]): (text: string) => string {
  const secrets = new SecretIndex(terms)
  return (text) => secrets.scrubWhole(text)
}
