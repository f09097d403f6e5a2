import * as fc from 'fast-check'
import { dump } from 'js-yaml'
import { expect, test } from 'vitest'
import { dumps, loads } from '../../../src/hot/value/json.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { fromPlain, toPlain } from '../../../src/hot/value/plain.ts'
import { decodeDocument, decodeFile } from '../../../src/hot/value/encoding.ts'
import { parseDocument } from '../../../src/hot/yaml/index.ts'
import { problems } from './fixture.ts'

const parse = (text: string) => parseDocument({ path: 'f.yaml', text }, DEFAULT_LIMITS)
const CLEAN = 'name: grüß 世\nscript: |\n  one\n  two\nlist: [1, 1.0]\n'
const utf16 = Buffer.from(`\ufeff${CLEAN}`, 'utf16le')

test.each([
  ['a byte order mark', Buffer.from(`\ufeff${CLEAN}`)],
  ['CRLF', Buffer.from(CLEAN.replaceAll('\n', '\r\n'))],
  ['UTF-16LE', utf16],
  ['UTF-16BE', Buffer.from(utf16).swap16()],
  ['a leading marker and trailing spaces', Buffer.from(`--- \n${CLEAN.replace('世', '世  ')}`)],
])('a file saved with %s reads like a clean one', (_, bytes) => {
  expect(parse(decodeDocument(bytes)).value).toEqual(parse(CLEAN).value)
})

test.each([
  ['a:\n  b: [\n1,\n  ]\nc: 2', { a: { b: [1] }, c: 2 }],
  ['a:\t[1,\t"x\ty"]', { a: [1, 'x\ty'] }],
  ['a: [-, [x, -]]', { a: ['-', ['x', '-']] }],
  ['a: "x"#note', { a: 'x' }],
  ['a:\n|\n  text\n', { a: 'text\n' }],
  ['a: |\n  [ "open\n  \tkept\nb: [1,\n2]', { a: '[ "open\n\tkept\n', b: [1, 2] }],
  ['a: |\n  last', { a: 'last' }],
])('%j reads as PyYAML reads it', (text, expected) => {
  expect(toPlain(parse(text).value)).toEqual(expected)
})

test.each([
  ['a:\n\tb: 1', '2:1: this line is indented with a tab'],
  ['a: [1,\nb: 2\n', '1:4: this bracket is never closed'],
  ['a: 1\nb: "x\nc: 2\n', '2:4: this quote is never closed'],
  ['a\0:\0', '1:2: a NUL character; if the file is UTF-16'],
  ['```yaml\na: 1\n```\n', '1:1: a Markdown fence'],
  ['a:\n  b:\u00a01\n  c: 2\n', '2:5: a no-break space'],
  ['a: %index%', '1:4: not valid YAML: text that starts with %'],
  ['a: &x [*x]', '1:8: this alias is inside the value that it names'],
])('%j is refused with its place and cause', (text, message) => {
  expect(problems(() => parse(text))).toEqual([expect.stringContaining(`f.yaml:${message}`)])
})

test.each([
  '!hunter2',
  '*hunter2',
  '!hunter2!x y',
  '!hunter2^ y',
  '"hunter2\\q"',
  '@hunter2',
  'hunter2: x',
  '!!int hunter2',
])('the error for the unquoted password %s does not show it', (password) => {
  expect(problems(() => parse(`password: ${password}`))).toEqual([expect.not.stringContaining('hunter2')])
})

test('a place is the nearest one written, in YAML and in JSON', () => {
  expect(parse('a:\n  b: [x,\n {c: 1}]').locate(['a', 'b', 1, 'c', 'absent'])).toEqual({
    file: 'f.yaml',
    line: 3,
    column: 3,
    path: 'a.b[1].c',
  })
  expect(parse('{"a":\n  [1, {"b": 2}]}').locate(['a', 1, 'b'])).toMatchObject({ line: 2, column: 8 })
})

test.each([
  ['UTF-8', 'c3a90d0a', 'é\r\n'],
  ['UTF-8 with a byte order mark', 'efbbbfc3a9', '\ufeffé'],
  ['UTF-16LE', 'fffee900', '//7pAA=='],
  ['UTF-16BE', 'feff00e9', '/v8A6Q=='],
  ['Latin-1', 'e9', '6Q=='],
])('get_file of %s gives what the openstack client gives', (_, hex, text) => {
  expect(decodeFile(Buffer.from(hex, 'hex'))).toBe(text)
})

const FRAGMENTS = [
  ...':-[]{},"\'#|>?!%\\\t\n '.split(''),
  ': ',
  '- ',
  '\n  ',
  'a',
  '1',
  '&a ',
  '*a',
  '<<',
  '---',
  '!!int ',
  '0x',
  '1:2',
  '.inf',
]

test('any text gives a value or one located error', async () => {
  const soup = fc.array(
    fc.oneof(
      { weight: 9, arbitrary: fc.constantFrom(...FRAGMENTS) },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
    ),
    { maxLength: 25 },
  )
  const property = fc.property(soup, (parts) => {
    expect(problems(() => parse(parts.join(''))).join('\n')).toMatch(/^(f\.yaml:\d+:\d+: .+)?$/)
  })
  await fc.assert(property, { seed: 3, numRuns: 5000 })
})

test('data survives being written as JSON or YAML and read again', async () => {
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      fc.constant(null),
      fc.boolean(),
      fc.integer(),
      fc.string(),
      fc.array(tie('data')),
      fc.dictionary(fc.string(), tie('data')),
    ),
  }))
  const property = fc.property(data, (plain) => {
    const value = fromPlain(plain)
    expect(loads(dumps(value))).toEqual(value)
    expect(parse(dump(plain, { forceQuotes: true, quoteFlowKeys: true, flowLevel: 0 })).value).toEqual(value)
  })
  await fc.assert(property, { seed: 3, numRuns: 300 })
})
