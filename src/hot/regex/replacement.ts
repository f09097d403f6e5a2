import { CONTROL_ESCAPES, octal } from './characters.ts'
import { Cursor } from './cursor.ts'
import type { Translation } from './translate.ts'

type Groups = Pick<Translation, 'groups' | 'names'>

function escape(cursor: Cursor, { groups, names }: Groups): string | number {
  const digits = cursor.take(/0[0-7]{0,2}|[0-7]{3}/y)
  if (digits) return String.fromCodePoint(octal(cursor, digits[0]))
  const reference = cursor.take(/g<([^>]+)>|\d\d?/y)
  if (reference) {
    const name = reference[1] ?? reference[0]
    const group = /^\d+$/.test(name) ? Number(name) : names.get(name)
    return group !== undefined && group <= groups ? group : cursor.fail('the replacement names an unknown group')
  }
  const character = cursor.next()
  const control = CONTROL_ESCAPES.get(character)
  if (control !== undefined) return String.fromCodePoint(control)
  if (/[A-Za-z]/.test(character)) cursor.fail('unknown escape in the replacement')
  return character === '\\' ? character : `\\${character}`
}

/** Splits a replacement for `re.sub` into plain text and group numbers. */
export function parseReplacement(replacement: string, groups: Groups): (string | number)[] {
  const cursor = new Cursor(replacement)
  const parts: (string | number)[] = []
  while (!cursor.done) parts.push(cursor.accept('\\') ? escape(cursor, groups) : (cursor.take(/[^\\]+/y)?.[0] ?? ''))
  return parts
}
