import { dependenciesOf } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'

/** Multiples of `--settle-time`, for a stack that a GitOps tool tracks. Such a tool applies one commit in several waves. */
export const TRACKED_SETTLING = {
  /** For a changed reference under an unchanged spec. The tool waits for nothing meanwhile. */
  reference: 3,
  /** Before anything is deleted, replaced or rebuilt. */
  destruction: 10,
} as const

/** Whether a commit can change the stack's input through objects other than its HeatStack. */
export function hasReferences(spec: Spec): boolean {
  const sources = [spec.template, ...(spec.environments ?? []), ...Object.values(spec.files ?? {})]
  return (
    sources.some(
      ({ configMapKeyRef, secretKeyRef, sha256, asInline }) =>
        (configMapKeyRef ?? secretKeyRef) && !sha256 && !asInline,
    ) ||
    (spec.filesFrom ?? []).some(({ archive }) => !archive) ||
    Boolean(spec.parametersFrom?.length) ||
    dependenciesOf(spec).length > 0
  )
}
