import type { Metadata } from '../kube/objects.ts'

const ARGO_CD_ANNOTATION = 'argocd.argoproj.io/tracking-id'

const COMMON_LABEL = 'app.kubernetes.io/instance'

const TOOLS_BY_LABEL: ReadonlyMap<string, string> = new Map([
  ['kustomize.toolkit.fluxcd.io/name', 'Flux'],
  ['helm.toolkit.fluxcd.io/name', 'Flux'],
  ['applyset.kubernetes.io/part-of', 'an ApplySet'],
  ['argocd.argoproj.io/instance', 'Argo CD'],
  // Before version 3, this is all that Argo CD sets by default. Charts set it too, so it comes last.
  [COMMON_LABEL, 'Argo CD'],
])

/** The GitOps tool that tracks an object, and may therefore prune it. */
export function trackedBy({ labels, annotations }: Pick<Metadata, 'labels' | 'annotations'>): string | undefined {
  if (annotations?.[ARGO_CD_ANNOTATION]) return 'Argo CD'
  return TOOLS_BY_LABEL.entries().find(([label]) => labels?.[label])?.[1]
}

export interface ApplicationName {
  /** Absent for an Application in Argo CD's own namespace. */
  readonly namespace: string | undefined
  readonly name: string
  /** Only a label that charts set too names it, so there may be no Argo CD at all. */
  readonly isGuess?: true
}

/** The Argo CD Application that an object's tracking annotation or label names, as `NAME` or `NAMESPACE_NAME`. */
export function argoCdApplicationOf({
  labels = {},
  annotations = {},
}: Pick<Metadata, 'labels' | 'annotations'>): ApplicationName | undefined {
  const label = TOOLS_BY_LABEL.entries().find(([key]) => labels[key])
  const instance = annotations[ARGO_CD_ANNOTATION]?.split(':')[0] ?? (label?.[1] === 'Argo CD' ? labels[label[0]] : '')
  const [, namespace, name] = /^(?:([a-z\d-]{1,63})_)?([a-z\d.-]{1,253})$/.exec(instance ?? '') ?? []
  const isGuess = !annotations[ARGO_CD_ANNOTATION] && label?.[0] === COMMON_LABEL
  return name === undefined ? undefined : { namespace, name, ...(isGuess && { isGuess }) }
}
