import type { ResourceRow } from '../../engine/model/stack-status.ts'

const OBJECTS_NAMED = 10

/** Names the first few objects in one line, and counts the rest. */
export function listObjects(objects: readonly Pick<ResourceRow, 'path' | 'type' | 'physicalId'>[]): string {
  const named = objects
    .slice(0, OBJECTS_NAMED)
    .map(({ path, type, physicalId }) => `${path} (${physicalId === undefined ? type : `${type} ${physicalId}`})`)
  return named.join(', ') + (objects.length > OBJECTS_NAMED ? ` and ${objects.length - OBJECTS_NAMED} more` : '')
}
