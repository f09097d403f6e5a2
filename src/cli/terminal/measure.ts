import { createRequire } from 'node:module'
import { stripVTControlCharacters } from 'node:util'
import type stringWidth from 'string-width'
import type wrapAnsi from 'wrap-ansi'

// Both libraries build Unicode tables as they load, which takes longer than a whole short command does.
const load = createRequire(import.meta.url)

/** The width of a text in terminal columns. */
export function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text)
  if (/^[ -~]*$/.test(bare)) return bare.length
  return (load('string-width') as { default: typeof stringWidth }).default(text)
}

export function wrapText(text: string, width: number): string[] {
  if (width === Infinity) return text.split('\n')
  if (!text.includes('\n') && widthOf(text) <= width) return [text.trim()]
  const wrap = (load('wrap-ansi') as { default: typeof wrapAnsi }).default
  return wrap(text, Math.max(width, 1), { hard: true }).split('\n')
}
