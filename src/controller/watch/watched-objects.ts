import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { clip } from '../../api/clip.ts'
import { dependenciesOf, type HeatStack, requestsOf, statusOf } from '../../api/heat-stack.ts'
import {
  ABANDONED_LABEL,
  GROUP,
  movedWithIn,
  OUTPUTS_LABEL,
  STACK_ANNOTATION,
  STACK_FINALIZER,
  STATE_LABEL,
} from '../../api/names.ts'
import { specSchema } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { argoCdApplicationOf, trackedBy } from '../../api/tracking.ts'
import type { MoveEntry } from '../../engine/model/moves.ts'
import { fromWire, toWire } from '../../kube/json.ts'
import type { KubeObject, Metadata } from '../../kube/objects.ts'
import { SMALL_DATA } from '../../store/compression.ts'

const MESSAGE_LENGTH = 512

/** What stacks need to know about each other. */
export interface StackSummary extends KubeObject {
  /** The names of the stacks that it depends on. */
  readonly dependencies: readonly string[]
  readonly deleting: boolean
  /** The reason of its Ready condition, or undefined when it is Ready. */
  readonly notReady: string | undefined
  /** Set if it is stalled, waits for a person, or repeats what has failed. */
  readonly halted: { readonly isStalled: boolean; readonly message: string } | undefined
  /** The ids in `spec.adopt.resources`. */
  readonly adopts: readonly string[]
  /** The entries of `spec.moved` that name another stack. */
  readonly takes: readonly MoveEntry[]
  readonly cloud: Status['cloud']
}

/** A HeatStack that this process runs. It has no spec and only a brief status, and `unpack` gives the whole of both. */
export interface WatchedStack extends HeatStack, StackSummary {
  /** The GitOps tool that tracks it. */
  readonly trackedBy: string | undefined
  /** Its metadata and status show that it has something to do. */
  readonly hasWork: boolean
  /** The spec and the status, compressed. As objects they would take over ten times the memory. */
  readonly packed: string
}

/** A ConfigMap or Secret without its contents. */
export interface ObjectStub extends KubeObject {
  /** Set on those that the operator made. */
  readonly of?: { readonly stack: string; readonly role: 'state' | 'outputs' }
  /** Set on the first Secret of state that has no HeatStack. */
  readonly abandoned: boolean
  /** Set on the first Secret of state: the stacks that it has moved resources from or to. */
  readonly movedWith: readonly string[]
}

function essentials(metadata: Metadata): Metadata {
  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = metadata
  return { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp }
}

export function toSummary(object: HeatStack): StackSummary {
  const spec = specSchema.safeParse(object.spec).data
  const { observedGeneration, conditions, cloud } = statusOf(object)
  const ready = conditions?.find(({ type }) => type === 'Ready')
  const current = observedGeneration === object.metadata.generation ? ready : undefined
  const has = (wanted: string): boolean => conditions?.some(({ type }) => type === wanted) === true
  const isHalted = !has('Reconciling') || current?.reason === 'ProgressingWithRetry'
  return {
    halted:
      current?.status === 'False' && isHalted
        ? { isStalled: has('Stalled'), message: clip(current.message, MESSAGE_LENGTH) }
        : undefined,
    metadata: { ...essentials(object.metadata), labels: object.metadata.labels },
    dependencies: spec ? dependenciesOf(spec) : [],
    deleting: object.metadata.deletionTimestamp !== undefined,
    notReady: current?.status === 'True' ? undefined : (current?.reason ?? 'Progressing'),
    adopts: Object.values(spec?.adopt?.resources ?? {}),
    takes: spec?.moved?.filter(({ stack }) => stack !== undefined) ?? [],
    cloud,
  }
}

/** Drops the spec and status that a WatchedStack also has. */
export function onlySummary(stack: StackSummary): StackSummary {
  const { metadata, dependencies, deleting, notReady, halted, adopts, takes, cloud } = stack
  return { metadata: essentials(metadata), dependencies, deleting, notReady, halted, adopts, takes, cloud }
}

/** What the dispatcher and the metrics read. */
function briefStatus({ observedGeneration, conditions, progress, failure, drift, requests }: Status): Status {
  return {
    observedGeneration,
    progress,
    requests,
    conditions: conditions?.map((condition) => ({ ...condition, message: '' })),
    failure: failure && { category: failure.category, message: '' },
    drift: drift?.map(({ kind }) => ({ kind, path: '' })),
  }
}

function hasWork(object: HeatStack, { deleting, notReady, halted }: StackSummary): boolean {
  if (deleting || !object.metadata.finalizers?.includes(STACK_FINALIZER)) return true
  const { requests } = statusOf(object)
  const isAsked = requestsOf(object)
    .entries()
    .some(([name, value]) => requests?.[name]?.value !== value)
  return isAsked || (notReady !== undefined && !halted?.isStalled)
}

/** A string, because a small Buffer would keep the whole of zlib's larger one. */
function pack({ spec, status }: HeatStack): string {
  return deflateRawSync(toWire({ spec, status }), { ...SMALL_DATA, level: 1 }).toString('latin1')
}

export function unpack(stack: WatchedStack): HeatStack {
  const parts = fromWire(inflateRawSync(Buffer.from(stack.packed, 'latin1')).toString())
  return { ...stack, status: undefined, ...(typeof parts === 'object' && parts) }
}

export function toWatchedStack(object: HeatStack): WatchedStack {
  const { generation, finalizers, annotations = {} } = object.metadata
  const ours = Object.entries(annotations).filter(([key]) => key.startsWith(`${GROUP}/`))
  const summary = toSummary(object)
  const metadata = { ...summary.metadata, generation, finalizers, annotations: Object.fromEntries(ours) }
  return {
    ...summary,
    metadata,
    status: briefStatus(statusOf(object)),
    hasWork: hasWork(object, summary),
    packed: pack(object),
    trackedBy: trackedBy(object.metadata),
    application: argoCdApplicationOf(object.metadata),
  }
}

export function toStub({ metadata }: KubeObject): ObjectStub {
  const stack = metadata.annotations?.[STACK_ANNOTATION]
  const role = metadata.labels?.[STATE_LABEL] ? 'state' : metadata.labels?.[OUTPUTS_LABEL] ? 'outputs' : undefined
  const abandoned = metadata.labels?.[ABANDONED_LABEL] === 'true'
  return {
    metadata: essentials(metadata),
    of: stack && role ? { stack, role } : undefined,
    abandoned,
    movedWith: movedWithIn(metadata.annotations),
  }
}
