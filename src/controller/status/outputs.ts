import { isDeepStrictEqual } from 'node:util'
import { dumps } from '../../hot/value/json.ts'
import { mask, reveal, type TermDict } from '../../hot/value/value.ts'
import { API_VERSION, GROUP, KIND, nameHash, OUTPUTS_LABEL, STACK_ANNOTATION } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import {
  DATA_COLLECTIONS,
  type DataKind,
  type DataObject,
  type KubeObject,
  type Metadata,
  pathOf,
} from '../../kube/objects.ts'

const KINDS = ['ConfigMap', 'Secret'] as const
const DATA_KEY = /^(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}$/
/** These list the keys that came from the spec, which tells them from those that others have added. */
const OWN_LABELS = `${GROUP}/output-labels`
const OWN_ANNOTATIONS = `${GROUP}/output-annotations`

type Data = Readonly<Record<string, string>>

interface Target {
  readonly name: string
  readonly data: Data
  readonly labels: Data
  readonly annotations: Data
}

function without(entries: Data, keys: readonly string[]): Data {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => !keys.includes(key)))
}

function listKeys(annotation: string, entries: Data): Data {
  const keys = Object.keys(entries).toSorted()
  return keys.length > 0 ? { [annotation]: keys.join() } : {}
}

function labelsAndAnnotations(
  stack: string,
  target: Target,
  existing?: Metadata,
): Pick<Target, 'labels' | 'annotations'> {
  const { labels = {}, annotations = {} } = existing ?? {}
  const listed = (annotation: string): string[] => annotations[annotation]?.split(',') ?? []
  return {
    labels: { ...without(labels, listed(OWN_LABELS)), ...target.labels, [OUTPUTS_LABEL]: nameHash(stack) },
    annotations: {
      ...without(annotations, [...listed(OWN_ANNOTATIONS), OWN_LABELS, OWN_ANNOTATIONS]),
      ...target.annotations,
      ...listKeys(OWN_LABELS, target.labels),
      ...listKeys(OWN_ANNOTATIONS, target.annotations),
      [STACK_ANNOTATION]: stack,
    },
  }
}

/** A target cannot be written until a person changes something. */
export class OutputConflict extends Error {}

export function toData(kind: DataKind, outputs: TermDict): Data {
  const entries = [...outputs].filter(([key]) => DATA_KEY.test(key))
  return Object.fromEntries(
    entries.map(([key, term]) => {
      const value = kind === 'Secret' ? reveal(term) : mask(term)
      const text = typeof value === 'string' ? value.toWellFormed() : dumps(value)
      return [key, kind === 'Secret' ? Buffer.from(text).toString('base64') : text]
    }),
  )
}

export function unpublishable(outputs: TermDict): [string, string][] {
  const problem = 'left out of outputsTo: a key there may hold only letters, digits, "-", "_" and "."'
  return [...outputs.keys()].filter((key) => !DATA_KEY.test(key)).map((key) => [key, problem])
}

/** The ConfigMap and Secret of one stack's `outputsTo`. */
export class OutputTargets {
  readonly #client: KubeClient
  readonly #stack: Metadata
  readonly #onRead: (kind: DataKind, name: string) => void
  readonly #written = new Map<DataKind, Target>()
  /** The name that each kind was last pruned down to. */
  readonly #pruned = new Map<DataKind, string | undefined>()
  #invalidations = 0

  constructor(client: KubeClient, stack: Metadata, onRead: (kind: DataKind, name: string) => void) {
    this.#client = client
    this.#stack = stack
    this.#onRead = onRead
  }

  /** Someone has changed a target, so the next `write` looks at it. */
  invalidate(): void {
    this.#invalidations++
    this.#written.clear()
  }

  /** Throws OutputConflict. `leftovers` says whether an earlier process made targets of a kind. */
  async write(to: Spec['outputsTo'], outputs: TermDict, leftovers: (kind: DataKind) => boolean): Promise<void> {
    for (const kind of KINDS) {
      const name = kind === 'Secret' ? to?.secret : to?.configMap
      const renamed = this.#pruned.has(kind) ? this.#pruned.get(kind) !== name : leftovers(kind)
      if (renamed) await this.#prune(kind, name)
      this.#pruned.set(kind, name)
      if (name === undefined) continue
      const target = { name, data: toData(kind, outputs), labels: to?.labels ?? {}, annotations: to?.annotations ?? {} }
      if (isDeepStrictEqual(this.#written.get(kind), target)) continue
      const invalidations = this.#invalidations
      this.#written.delete(kind)
      await this.#put(kind, target)
      if (invalidations === this.#invalidations) this.#written.set(kind, target)
    }
  }

  async remove(): Promise<void> {
    await Promise.all(KINDS.map((kind) => this.#prune(kind, undefined)))
  }

  /** By name, and without an owner too: a restore, or a delete with `--cascade=orphan`, takes that off. */
  #owns({ metadata: { ownerReferences = [], labels, annotations } }: KubeObject): boolean {
    const { name } = this.#stack
    const other = ownerReferences.some((owner) => owner.controller && (owner.kind !== KIND || owner.name !== name))
    return !other && labels?.[OUTPUTS_LABEL] === nameHash(name) && annotations?.[STACK_ANNOTATION] === name
  }

  async #prune(kind: DataKind, keep: string | undefined): Promise<void> {
    this.#written.delete(kind)
    const all = pathOf(DATA_COLLECTIONS[kind], { namespace: this.#stack.namespace })
    for (const object of await this.#client.select(all, `${OUTPUTS_LABEL}=${nameHash(this.#stack.name)}`)) {
      const { metadata } = object
      if (metadata.name === keep || !this.#owns(object)) continue
      await this.#client.delete(pathOf(DATA_COLLECTIONS[kind], metadata), metadata.uid)
    }
  }

  async #put(kind: DataKind, target: Target): Promise<void> {
    const { name } = target
    const { namespace } = this.#stack
    this.#onRead(kind, name)
    const existing = await this.#client.find<DataObject>(pathOf(DATA_COLLECTIONS[kind], { namespace, name }))
    if (existing && !this.#owns(existing)) {
      throw new OutputConflict(
        `spec.outputsTo: ${kind} "${name}" exists and does not belong to this stack. Delete it, or choose another name.`,
      )
    }
    try {
      await (existing ? this.#update(kind, existing, target) : this.#create(kind, target))
    } catch (error) {
      if (!hasCode(error, 413, 422)) throw error
      throw new OutputConflict(`spec.outputsTo: Kubernetes refuses ${kind} "${name}": ${error.message}`)
    }
  }

  get #owner(): object {
    return { apiVersion: API_VERSION, kind: KIND, name: this.#stack.name, uid: this.#stack.uid, controller: true }
  }

  async #create(kind: DataKind, target: Target): Promise<void> {
    const { name, data } = target
    const metadata = {
      name,
      ...labelsAndAnnotations(this.#stack.name, target),
      ownerReferences: [this.#owner],
    }
    await this.#client.create(pathOf(DATA_COLLECTIONS[kind], { namespace: this.#stack.namespace }), { metadata, data })
  }

  async #update(kind: DataKind, existing: DataObject, target: Target): Promise<void> {
    const { data } = target
    const { ownerReferences: owners = [], labels, annotations } = existing.metadata
    const wanted = labelsAndAnnotations(this.#stack.name, target, existing.metadata)
    const isCurrent = isDeepStrictEqual([existing.data ?? {}, { labels, annotations }], [data, wanted])
    if (isCurrent && owners.some(({ uid }) => uid === this.#stack.uid)) return
    const ownerReferences = [...owners.filter((owner) => owner.kind !== KIND), this.#owner]
    const body = { ...existing, metadata: { ...existing.metadata, ...wanted, ownerReferences }, data }
    await this.#client.replace(pathOf(DATA_COLLECTIONS[kind], existing.metadata), body)
  }
}
