import { type Policy, type RequestName, REQUESTS } from '../engine/model/desired-state.ts'
import type { Collection, KubeObject } from '../kube/objects.ts'
import { durationMillis } from './duration.ts'
import { API_VERSION, PLURAL, requestAnnotation } from './names.ts'
import type { Spec } from './spec.ts'
import { type Status, statusSchema } from './status.ts'
import type { ApplicationName } from './tracking.ts'

export const HEAT_STACKS: Collection = { apiVersion: API_VERSION, plural: PLURAL }

/** As stored, perhaps under another release's CRD: parse `spec` and `status` before use. */
export interface HeatStack extends KubeObject {
  readonly spec?: unknown
  readonly status?: unknown
  /** The GitOps tool that tracks it, where the watch has worked that out. */
  readonly trackedBy?: string | undefined
  /** The Argo CD Application that it names, likewise. */
  readonly application?: ApplicationName | undefined
}

/** One stack's status is asked for several times in a row, and may have hundreds of rows. */
let latest: { readonly stored: unknown; readonly parsed: Status } | undefined

export function statusOf({ status: stored }: HeatStack): Status {
  if (!latest || latest.stored !== stored)
    latest = { stored, parsed: statusSchema.safeParse(stored).data ?? { observedGeneration: -1 } }
  return latest.parsed
}

export function requestValue(object: HeatStack, request: RequestName | 'forget'): string | undefined {
  return object.metadata.annotations?.[requestAnnotation(request)]
}

export function requestsOf(object: HeatStack): Map<RequestName, string> {
  const requests = new Map<RequestName, string>()
  for (const name of REQUESTS) {
    const value = requestValue(object, name)
    if (value) requests.set(name, value)
  }
  return requests
}

export function policyOf(spec: Spec): Policy {
  return {
    timeoutMillis: durationMillis(spec.timeout),
    rollbackOnFailure: spec.rollbackOnFailure,
    retryIntervalMillis: spec.retryInterval === undefined ? undefined : durationMillis(spec.retryInterval),
    dryRun: spec.dryRun,
    requireApproval: spec.requireApproval,
    drift: { mode: spec.drift.mode, intervalMillis: durationMillis(spec.drift.interval) },
    deletionPolicy: spec.deletionPolicy,
    paused: spec.paused,
    powerState: spec.powerState,
    adopt: new Map(Object.entries(spec.adopt?.resources ?? {})),
    ignoreChanges: spec.ignoreChanges ?? [],
    moved: spec.moved ?? [],
    stackName: spec.stackName,
    stackId: spec.stackId,
    replaceUnhealthy: spec.replaceUnhealthy,
    placeholderServers: spec.placeholderServers,
  }
}

/** The names of the stacks that this one needs. */
export function dependenciesOf(spec: Spec): string[] {
  const outputs = (spec.parametersFrom ?? []).flatMap(({ stackOutputRef }) => stackOutputRef ?? [])
  return [...new Set([...(spec.dependsOn ?? []), ...outputs].map(({ name }) => name))]
}
