export {
  CONTENT_LABEL,
  FOR_ANNOTATION,
  heatStackName,
  NOTES_ANNOTATION,
  PROJECT_LABEL,
  STACK_ID_LABEL,
} from '../../api/heat-api-stack.ts'

export const STACK_NAME = /^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$/
export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

/** The engine knows a snapshot by one name, and Heat by an id and a name that need not be unique. */
export function snapshotName(id: string, name: string | undefined): string {
  return name ? `${id}:${encodeURIComponent(name)}` : id
}

export function parseSnapshotName(stored: string): { readonly id: string; readonly name: string | null } {
  const id = stored.slice(0, 36)
  if (!UUID.test(id)) return { id: stored, name: stored }
  return { id, name: new URLSearchParams(`name=${stored.slice(37)}`).get('name') || null }
}
