import { nameOf } from '../../engine/model/path.ts'
import type { ResourceData } from '../../engine/resource/resource-type.ts'

/** The resource's name in its template. Heat's `Ref` gives this for a resource that has no id. */
export function resourceName({ path = '' }: Pick<ResourceData, 'path'>): string {
  return nameOf(path)
}
