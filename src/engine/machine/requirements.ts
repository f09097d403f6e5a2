import type { Instance } from './instance.ts'

const SEPARATOR = '\n'

/** What a nested stack depends on, as one item of its members' `requires`. They share that text, in memory and in the store. */
export function joinKeys(keys: readonly string[]): string {
  return keys.join(SEPARATOR)
}

export function splitKeys(item: string): string[] {
  return item.split(SEPARATOR)
}

export function isJoined(item: string): boolean {
  return item.includes(SEPARATOR)
}

/** Keys of all that must outlive an instance. */
export function requiredKeys({ requires }: Instance): readonly string[] {
  return requires.flatMap(splitKeys)
}

/** Whether `requiredKeys` has this one. All keys have the same length, so none is part of another. */
export function isRequiredBy({ requires }: Instance, key: string): boolean {
  return requires.some((item) => item.includes(key))
}

/** The instance's own list if it is the same, since `amend` would turn both into JSON to compare them. */
export function unlessSame({ requires }: Instance, items: readonly string[]): readonly string[] {
  return items.length === requires.length && items.every((item, index) => item === requires[index]) ? requires : items
}
