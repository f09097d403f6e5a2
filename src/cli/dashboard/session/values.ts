import { serialize } from '../../../client/text/serialize.ts'
import { asText } from '../../terminal/present.ts'

export type NamedText = readonly [name: string, text: string]

/** Values reach a page as text, because a browser would round a large integer. */
export function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? serialize(value, 'yaml').trimEnd() : asText(value)
}

export function namedTexts(values: Readonly<Record<string, unknown>> = {}): NamedText[] {
  return Object.entries(values).map(([name, value]) => [name, textOf(value)])
}
