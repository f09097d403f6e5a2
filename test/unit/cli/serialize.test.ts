import { expect, test } from 'vitest'
import { serialize } from '../../../src/client/text/serialize.ts'
import { outputOf } from '../../../testbed/process/process.ts'

const SCALARS = 'y n on Off ~ null 1.0 1e3 017 0o17 0B1 +0X1F 1_e3 -_1 0_x1F .5 .NaN 1:30 2021-04-16 << = - #a'.split(
  ' ',
)
const TEXTS = [
  '',
  ' a',
  'a\r\nb\r\n',
  'a\n\n\n',
  '\n\n a\n',
  '\ta\nb',
  'a\n  \n',
  'a\u0085b\n',
  'a\u2028b\n',
  '\ufeffa\nb',
  'a\0b',
  '---\na\n---\n...\n',
  '😀\né',
]

test.each(['yaml', 'json'] as const)('kubectl reads back every string in %s', async (format) => {
  const strings = [...SCALARS, ...TEXTS]
  const spec = { values: strings, keys: Object.fromEntries(strings.map((text) => [text, text])), number: 3 }
  const input = serialize({ apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: 'a' }, spec }, format)
  const read = await outputOf('kubectl', ['label', '--local', '-f', '-', 'a=b', '-o', 'json'], { input })
  expect(JSON.parse(read).spec).toEqual(spec)
})
