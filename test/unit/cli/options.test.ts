import { expect, test } from 'vitest'
import { parseParameters } from '../../../src/cli/options/options.ts'

test.each([
  [['a=1', 'b=x=y', 'c='], { a: '1', b: 'x=y', c: '' }],
  [['a=1;b=2'], { a: '1', b: '2' }],
  [['command=ls; pwd'], { command: 'ls; pwd' }],
  [['a=1;b=2', 'c=3'], { a: '1;b=2', c: '3' }],
  [['dns=a', 'dns=b', 'dns=c'], { dns: ['a', 'b', 'c'] }],
])('reads --parameter %j', (flags, expected) => {
  expect(Object.fromEntries(parseParameters(flags))).toEqual(expected)
})

test('refuses a parameter without a key, and does not repeat it', () => {
  expect(() => parseParameters(['a=1', 'hunter2'])).toThrow(/^--parameter number 2 is not of the form key=value$/)
})
