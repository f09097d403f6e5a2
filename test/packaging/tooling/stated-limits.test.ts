import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { ROWS, WAITS } from '../../e2e/limits/rows.ts'

/** The first table under a heading, and the paragraph of fixed limits. */
function limitsIn(page: string, heading: string) {
  const section = readFileSync(page, 'utf8').split(`\n## ${heading}\n`)[1]!.split('\n## ')[0]!
  const blocks = section.split('\n\n').map((block) => block.trim())
  return [
    blocks.find((block) => block.startsWith('|')),
    ...blocks.filter((block) => block.includes('limits are fixed')),
  ]
}

const stated = [...limitsIn('docs/templates.md', 'Limits'), ...limitsIn('docs/security.md', 'Limits per tenant')].join(
  '\n',
)
const tried = [...new Set([...Object.values(ROWS).flatMap(({ states }) => states), ...WAITS])]

test('each limit that the docs state has a row that tries it', () => {
  const rest = tried.reduce((text, words) => text.replaceAll(words, ''), stated)
  expect(rest.split('\n').filter((line) => /\d|\b(half|times)\b/.test(line))).toEqual([])
})

test('each row tries a limit that the docs state', () => {
  expect(tried.filter((words) => !stated.includes(words))).toEqual([])
})

test('the docs state each limit that has a flag', () => {
  expect(Object.keys(DEFAULT_LIMITS).filter((name) => !stated.includes(`| \`${name}\` |`))).toEqual([])
})
