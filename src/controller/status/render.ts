import { isDestructive } from '../../engine/index.ts'
import type { FailureReport, PlannedChange, ResourceRow, StackView } from '../../engine/model/stack-status.ts'
import { sizeOf } from '../../hot/value/size.ts'
import { hasSecret, isDict, isList, mask, type Term, type Value } from '../../hot/value/value.ts'
import type { Status } from '../../api/status.ts'
import { toWire } from '../../kube/json.ts'
import { clip, timestamp } from '../../api/clip.ts'

const KIB = 1024
const NAME_LENGTH = 1024
const REASON_LENGTH = 1024
const MESSAGE_LENGTH = 8192
const SHORT_LIST = 50
/** The API server takes JSON no deeper than 10,000 levels, and kubectl prints far fewer usefully. */
const OUTPUT_DEPTH = 100

/** Items and bytes for each list. Together they stay far below what etcd takes for one object, 1.5 MiB. */
const LIST_LIMITS = {
  resources: [200, 96 * KIB],
  events: [50, 32 * KIB],
  outputs: [1000, 128 * KIB],
  outputErrors: [100, 16 * KIB],
  plan: [500, 96 * KIB],
  drift: [200, 64 * KIB],
  hooks: [200, 16 * KIB],
  snapshots: [100, 16 * KIB],
} as const

/** Keeps what fits, and counts the rest. */
class ListLimiter {
  readonly omitted: Record<string, number> = {}
  readonly #share: number

  constructor(share: number) {
    this.#share = share
  }

  keep<T, Row>(
    list: keyof typeof LIST_LIMITS,
    items: readonly T[],
    toRow: (item: T) => Row,
    mayFit = (_: T): boolean => true,
  ): Row[] {
    const [count, bytes] = LIST_LIMITS[list]
    let room = bytes * this.#share
    const rows = items
      .slice(0, count)
      .filter(mayFit)
      .map(toRow)
      .filter((row) => {
        const size = Buffer.byteLength(toWire(row))
        if (size > room) return false
        room -= size
        return true
      })
    if (rows.length < items.length) this.omitted[list] = items.length - rows.length
    return rows
  }
}

function name(text: string): string {
  return clip(text, NAME_LENGTH)
}

function optional(text: string | undefined, length = REASON_LENGTH): string | undefined {
  return text ? clip(text, length) : undefined
}

function names(list: readonly string[] | undefined): string[] | undefined {
  return list?.slice(0, SHORT_LIST).map(name)
}

function unlessEmpty<T>(rows: T[]): T[] | undefined {
  return rows.length > 0 ? rows : undefined
}

function toRecord<T>(entries: (readonly [string, T])[]): Record<string, T> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}

/** Kubernetes has 64-bit integers and finite floats: any other number is shown as text. */
function toJson(value: Value, depth = 0): unknown {
  if (depth > OUTPUT_DEPTH) return '...'
  if (isList(value)) return value.map((item) => toJson(item, depth + 1))
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [key, toJson(item, depth + 1)]))
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? value : `${value}`
  if (typeof value === 'number') return Number.isFinite(value) ? value : `${value}`
  return typeof value === 'string' ? value.toWellFormed() : value
}

/** Spares writing out megabytes at each change. `sizeOf` is at most five times what is written, and a secret is short. */
function mayFitInStatus(term: Term): boolean {
  return sizeOf(term) <= 5 * LIST_LIMITS.outputs[1] || hasSecret(term)
}

function urgency({ status }: ResourceRow): number {
  return status.endsWith('_FAILED') ? 0 : status.endsWith('_IN_PROGRESS') ? 1 : 2
}

function severity(change: PlannedChange): number {
  return change.losesData ? 2 : Number(isDestructive(change))
}

function renderFailure(failure: FailureReport): Status['failure'] {
  const { source, blockedBy } = failure
  return {
    path: optional(failure.path),
    type: optional(failure.type),
    category: failure.category,
    message: clip(failure.message, MESSAGE_LENGTH),
    hint: optional(failure.hint),
    requestId: optional(failure.requestId),
    source: source && { file: name(source.file), line: source.line, column: source.column },
    blockedBy: blockedBy?.slice(0, SHORT_LIST).map(({ type, id }) => ({ type: clip(type, 128), id: clip(id, 256) })),
  }
}

function renderLists(view: StackView, limiter: ListLimiter): Partial<Status> {
  const urgentFirst = view.resources.toSorted((a, b) => urgency(a) - urgency(b))
  const resources = limiter.keep('resources', urgentFirst, (row) => ({
    path: name(row.path),
    type: name(row.type),
    status: row.status,
    reason: optional(row.reason),
    physicalId: optional(row.physicalId),
  }))
  const newestFirst = limiter.keep('events', view.events.toReversed(), (event) => ({
    time: timestamp(event.time),
    path: optional(event.path),
    status: event.status,
    reason: optional(event.reason),
  }))
  const drift = limiter.keep('drift', view.drift ?? [], ({ path, kind, properties, values, reason }) => ({
    path: name(path),
    kind,
    properties: names(properties),
    values: values && [...values],
    reason: optional(reason),
  }))
  const snapshots = limiter.keep('snapshots', view.snapshots, (snapshot) => ({
    name: name(snapshot.name),
    time: timestamp(snapshot.time),
    status: name(snapshot.status),
  }))
  return {
    resources: unlessEmpty(resources),
    events: unlessEmpty(newestFirst.toReversed()),
    drift: unlessEmpty(drift),
    hooks: unlessEmpty(limiter.keep('hooks', view.hooks, ({ path, hook }) => ({ path: name(path), hook }))),
    snapshots: unlessEmpty(snapshots),
  }
}

function renderPlan({ plan }: StackView, limiter: ListLimiter): Status['plan'] {
  if (!plan) return undefined
  const destructiveFirst = plan.changes.toSorted((a, b) => severity(b) - severity(a))
  const changes = limiter.keep('plan', destructiveFirst, (change) => ({
    path: name(change.path),
    type: name(change.type),
    action: change.action,
    from: change.from && name(change.from),
    fromStack: change.fromStack,
    toStack: change.toStack,
    moved: change.moved && { from: name(change.moved.from), to: name(change.moved.to) },
    properties: names(change.properties),
    conditional: change.conditional,
    irreversible: change.irreversible,
    early: change.early,
    physicalId: optional(change.physicalId),
    losesData: change.losesData,
    reason: optional(change.reason),
  }))
  return { id: plan.id, changes }
}

/** All of a status but its generation and conditions. `share` scales the room for lists. */
export function render(view: StackView, share = 1): Partial<Status> {
  const limiter = new ListLimiter(share)
  const { cloud, revision, progress } = view
  const outputs = limiter.keep(
    'outputs',
    [...(view.outputs ?? [])],
    ([key, term]) => [key, toJson(mask(term))] as const,
    ([, term]) => mayFitInStatus(term),
  )
  const errors = limiter.keep('outputErrors', [...view.outputErrors], ([key, message]) => {
    return [key, clip(message, REASON_LENGTH)] as const
  })
  const requests = [...view.requests].map(([request, { value, result, message }]) => {
    return [request, { value: name(value), result, message: clip(message, REASON_LENGTH) }] as const
  })
  return {
    revision: (revision.desired ?? revision.applied) ? revision : undefined,
    stackId: view.stackId,
    cloud: cloud && { authURL: name(cloud.authURL), projectId: name(cloud.projectId), region: name(cloud.region) },
    stackStatus: view.stackStatus,
    stackStatusReason: optional(view.stackStatusReason, MESSAGE_LENGTH),
    progress: view.stackStatus ? `${progress.done}/${progress.total}` : undefined,
    outputs: toRecord(outputs),
    outputErrors: toRecord(errors),
    failure: view.failure && renderFailure(view.failure),
    plan: renderPlan(view, limiter),
    requests: toRecord(requests),
    ...renderLists(view, limiter),
    omitted: toRecord(Object.entries(limiter.omitted)),
  }
}
