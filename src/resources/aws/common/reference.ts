import { nameOf } from '../../../engine/model/path.ts'
import type { ResourceData } from '../../../engine/resource/resource-type.ts'

/** What `Ref` gives in Heat for a resource that has no id there. */
export function resourceName({ path = '' }: Pick<ResourceData, 'path'>): string {
  return nameOf(path)
}
