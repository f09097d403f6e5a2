import { nameOf } from '../../engine/model/path.ts'
import type { ResourceData } from '../../engine/resource/context.ts'

/** The resource's name in the template that made it, which a move does not change. Heat's `Ref` gives this for a resource that has no id. */
export function resourceName({ path, originalName }: Pick<ResourceData, 'path' | 'originalName'>): string {
  return originalName ?? nameOf(path)
}
