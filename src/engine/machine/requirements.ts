import type { Instance } from './instance.ts'

/** Keys of all that must outlive an instance. */
export function requiredKeys({ requires }: Instance): readonly string[] {
  return requires
}
