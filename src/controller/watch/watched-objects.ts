import { clip } from '../../api/clip.ts'
import { dependenciesOf, type HeatStack, statusOf } from '../../api/heat-stack.ts'
import { ABANDONED_LABEL, GROUP, movedWithIn, OUTPUTS_LABEL, STACK_ANNOTATION, STATE_LABEL } from '../../api/names.ts'
import { specSchema } from '../../api/spec.ts'
import type { Status } from '../../api/status.ts'
import { trackedBy } from '../../api/tracking.ts'
import type { MoveEntry } from '../../engine/model/moves.ts'
import type { KubeObject, Metadata } from '../../kube/objects.ts'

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

/** A HeatStack that this process runs. */
export interface WatchedStack extends HeatStack, StackSummary {
  /** The GitOps tool that tracks it. */
  readonly trackedBy: string | undefined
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

export function toWatchedStack(object: HeatStack): WatchedStack {
  const { generation, finalizers, annotations = {} } = object.metadata
  const ours = Object.entries(annotations).filter(([key]) => key.startsWith(`${GROUP}/`))
  const summary = toSummary(object)
  const metadata = { ...summary.metadata, generation, finalizers, annotations: Object.fromEntries(ours) }
  return {
    ...summary,
    metadata,
    spec: object.spec,
    status: object.status,
    trackedBy: trackedBy(object.metadata),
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
