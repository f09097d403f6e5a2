import { expect, test, vi } from 'vitest'
import { COSTLY } from '../../../bench/costly.ts'
import { chainOfValues, groupOfValues, hot, numbered, routedServers, value } from '../../../bench/templates.ts'
import { HeavyStackDetector } from '../../../src/controller/reconcile/heavy-stack-detector.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'

interface InlineSpec {
  readonly template: { readonly inline: string }
  readonly files?: Record<string, { readonly inline: string }>
}

function isHeavy({ template, files = {} }: InlineSpec) {
  const input = {
    template: { path: 'template.yaml', text: template.inline },
    environments: [],
    files: Object.entries(files).map(([path, { inline }]) => ({ path, text: inline })),
    parameters: new Map(),
  }
  return !new HeavyStackDetector(DEFAULT_LIMITS, () => {}).admits(input, false)
}

const giving = (of: unknown) => hot({ resources: { it: value(of) } })
const items = (count: number) => numbered(count, String)
const doubled = (times: number): unknown =>
  times === 0 ? 'x' : { str_replace: { template: 'X'.repeat(10), params: { X: doubled(times - 1) } } }
const aliases = numbered(6, (level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`).join(', ')

test.for(Object.entries(COSTLY))("the neighbours benchmark's load is heavy: %s", ([, [spec]]) => {
  expect(isHeavy(spec as InlineSpec)).toBe(true)
})

test.for([
  ['a long repeat', giving({ repeat: { for_each: { A: items(100), B: items(100) }, template: 'A B' } })],
  ['a value that grows', giving(doubled(7))],
  ['YAML aliases', `{heat_template_version: 2021-04-16, outputs: {o: {value: {a0: &a0 x, ${aliases}}}}}`],
  [
    'one runaway pattern, on a hidden parameter',
    hot({
      parameters: {
        p: {
          type: 'string',
          hidden: true,
          default: `${'a'.repeat(40)}!`,
          constraints: [{ allowed_pattern: '(a+)+b' }],
        },
      },
    }),
  ],
])('a small template is heavy with %s', ([, inline]) => {
  expect(isHeavy({ template: { inline: inline! } })).toBe(true)
})

test.for([
  ['ten servers', routedServers()],
  ['a chain of 100 values', chainOfValues(100)],
  ['a group of 100', groupOfValues(100)],
  ['an ordinary mistake', hot({ resources: { it: { type: 'OS::Heat::Valeu' } } })],
])('a template is light with %s', ([, inline]) => {
  expect(isHeavy({ template: { inline: inline! } })).toBe(false)
})

test('an operation that touches more than 300 resources is reported once', () => {
  const onHeavy = vi.fn()
  const detector = new HeavyStackDetector(DEFAULT_LIMITS, onHeavy)
  const touch = (paths: string[]) => paths.forEach((path) => detector.notice({ path }))
  touch([...items(300), ...items(300), '', ...items(300).map((path) => `other ${path}`)])
  expect(onHeavy).not.toHaveBeenCalled()
  touch(items(10))
  expect(onHeavy).toHaveBeenCalledOnce()
})
