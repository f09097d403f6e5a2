import type { Metadata } from '../../kube/objects.ts'
import { matchesSelector } from '../../kube/label-selector.ts'

type Tracked = Pick<Metadata, 'name' | 'namespace' | 'labels' | 'annotations' | 'ownerReferences'>

export interface PruneOptions {
  /** False if the manifests are only a part of their application. */
  readonly prune?: boolean
  /** Also counts the objects with these labels, in the manifests' namespaces. */
  readonly selector?: string
  /** Also counts what the Argo CD application, Flux object or ApplySet of this name tracks. */
  readonly application?: string
}

interface Application {
  readonly name: string
  /** The same for the objects of one application, and for no others. */
  readonly key: string
}

function applicationOf({ name, namespace, labels = {}, annotations = {} }: Tracked): Application | undefined {
  const trackingId = annotations['argocd.argoproj.io/tracking-id']
  // Argo CD disregards an annotation that names another object, since a controller may have copied it.
  if (trackingId) {
    const [application = ''] = trackingId.split(':')
    return trackingId.endsWith(`/${name}`) ? { name: application, key: `Argo CD ${application}` } : undefined
  }
  for (const prefix of ['kustomize.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io']) {
    const flux = labels[`${prefix}/name`]
    if (flux) return { name: flux, key: `${prefix} ${labels[`${prefix}/namespace`]}/${flux}` }
  }
  const applySet = labels['applyset.kubernetes.io/part-of']
  if (applySet) return { name: applySet, key: `ApplySet ${applySet}` }
  const argo = labels['argocd.argoproj.io/instance']
  if (argo) return { name: argo, key: `Argo CD ${argo}` }
  // Charts set this label too, and releases in two namespaces may have one name.
  const instance = labels['app.kubernetes.io/instance']
  return instance ? { name: instance, key: `instance ${namespace}/${instance}` } : undefined
}

function isExempt({ labels = {}, annotations = {}, ownerReferences = [] }: Tracked): boolean {
  return (
    ownerReferences.some(({ controller }) => controller) ||
    /(^|,)\s*Prune=false\s*(,|$)/.test(annotations['argocd.argoproj.io/sync-options'] ?? '') ||
    [labels, annotations].some((each) => each['kustomize.toolkit.fluxcd.io/prune'] === 'disabled') ||
    annotations['helm.sh/resource-policy'] === 'keep'
  )
}

/**
 * Tells whether a live object that the manifests lack would be pruned. `members` are the manifests' objects, each as the
 * cluster has it if it is there.
 */
export function pruneRule(
  members: readonly Tracked[],
  namespaces: ReadonlySet<string>,
  { prune = true, selector, application }: PruneOptions,
): (object: Tracked) => boolean {
  const keys = new Set(members.flatMap((member) => applicationOf(member)?.key ?? []))
  return (object) => {
    if (!prune || isExempt(object)) return false
    if (selector !== undefined && namespaces.has(object.namespace) && matchesSelector(selector, object.labels))
      return true
    const tracking = applicationOf(object)
    return tracking !== undefined && (keys.has(tracking.key) || tracking.name === application)
  }
}
