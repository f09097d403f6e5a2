import { GROUP, nameHash } from '../../api/names.ts'

/** On a namespace, the project that it serves. On a HeatStack, it says that the API made it, and for which project. */
export const PROJECT_LABEL = `${GROUP}/project`
export const STACK_ID_LABEL = `${GROUP}/stack-id`
/** On the Secrets and ConfigMaps that the API makes. Its value says what they hold. */
export const CONTENT_LABEL = `${GROUP}/api`
export const NOTES_ANNOTATION = `${GROUP}/api`
/** On such a Secret, the name of the HeatStack that it was made for. */
export const FOR_ANNOTATION = `${GROUP}/made-for`

export type Content = 'input' | 'credential' | 'deleted-stack' | 'software-config' | 'software-deployment'

export const STACK_NAME = /^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$/
export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

/**
 * The name of a stack's HeatStack. Heat's names are unique in a project whatever their case, and the API server enforces
 * that through this one. A name that Kubernetes allows stays as it is.
 */
export function heatStackName(stackName: string): string {
  const lower = stackName.toLowerCase()
  const isPlain = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(lower)
  return isPlain
    ? lower
    : `${lower
        .replaceAll(/[^a-z0-9]+/g, '-')
        .slice(0, 46)
        .replace(/-$/, '')}.${nameHash(lower)}`
}

/** The engine knows a snapshot by one name, and Heat by an id and a name that need not be unique. */
export function snapshotName(id: string, name: string | undefined): string {
  return name ? `${id}:${encodeURIComponent(name)}` : id
}

export function parseSnapshotName(stored: string): { readonly id: string; readonly name: string | null } {
  const id = stored.slice(0, 36)
  if (!UUID.test(id)) return { id: stored, name: stored }
  return { id, name: new URLSearchParams(`name=${stored.slice(37)}`).get('name') || null }
}
