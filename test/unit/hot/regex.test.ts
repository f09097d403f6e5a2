import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { compileRegex, matchesWhole, RegexError } from '../../../src/hot/regex/index.ts'

// More of Python's syntax is compared with Python's own answers in yaql/answers.tsv.
const allows = (pattern: string, text: string) => matchesWhole(compileRegex(pattern), text, DEFAULT_LIMITS)

test.each([
  ['[a-z]+', 'abc', true],
  ['[a-z]+', 'abc1', false],
  ['[a-z]+', '1abc', false],
  ['a|ab', 'ab', false],
  ['a+?', 'aa', false],
  ['abc$', 'abc\n', false],
  ['abc$\n', 'abc\n', true],
  ['\\w+', 'größe', true],
  ['(?a)\\w+', 'größe', false],
  ['(?i)abc', 'ABC', true],
  ['.', '😀', true],
  ['[\\w.-]+\\@x{y}', 'a.b@x{y}', true],
  ['', '', true],
])('allowed_pattern %j for %j is %s', (pattern, text, allowed) => {
  expect(allows(pattern, text)).toBe(allowed)
})

test.each([
  ['ab(c', '"(" is never closed at position 4'],
  ['[b-a]', 'invalid character range at position 4'],
  ['(a)?(?(1)b|c)', 'conditional groups are not supported'],
  ['('.repeat(5000), 'nest more than'],
  ['\\b'.repeat(5000), 'too many times'],
])('bad pattern %# is refused with the cause', (pattern, message) => {
  expect(() => compileRegex(pattern)).toThrow(message)
})

test('a match that backtracks for ever is an error, and the next match works', () => {
  expect(() => allows('(a+)+$', `${'a'.repeat(80)}!`)).toThrow(
    new RegexError("matching took more than 200 ms (regexMillis, which the operator's --max-regex-millis sets)"),
  )
  expect(allows('(a+)+$', 'aaa')).toBe(true)
})

test('any pattern gives an answer or a RegexError that comes from its own syntax', async () => {
  const pieces = String.raw`a é 😀 . ^ $ | * + ? {2} {,1} { } ( ) (?: (?= (?<! (?> (?P<n> (?P=n) (?i) (?x) [ [^ ] - & \ \1 \b \W \d #`
  const patterns = fc.array(fc.constantFrom(...pieces.split(' '))).map((parts) => parts.join(''))
  const property = fc.property(patterns, fc.string(), (pattern, text) => {
    let outcome
    try {
      outcome = String(allows(pattern, text))
    } catch (error) {
      if (!(error instanceof RegexError)) throw error
      outcome = error.message
    }
    expect(outcome).toMatch(/^true$|^false$| at position \d+$/)
  })
  await fc.assert(property, { seed: 1, numRuns: 2000 })
})
