import { expect, test } from 'vitest'
import { evaluate, HEADER, IDENTITY, load, nest, problems } from './fixture.ts'

const range = (count: number) => Array.from({ length: count }, (_, index) => index)
const texts = (count: number) => JSON.stringify(range(count).map(String))

test('a template, an environment and a file each have a size limit', () => {
  const [limits, big] = [{ templateBytes: 200 }, `#${'é'.repeat(100)}`]
  expect(() => load(big, { limits })).toThrow(/main.yaml:1:1: .* past the limit of 200/)
  expect(() => load('', { limits, environments: [big] })).toThrow(/env0.yaml:1:1: .* past the limit of 200/)
  expect(() => evaluate('{get_file: f}', '', { limits, files: { f: big } })).toThrow(/f:1:1: .* past the limit of 200/)
})

test('aliases cannot multiply values or text without bound', () => {
  const bomb = (seed: string) =>
    `description:\n- &a0 ${seed}\n${range(30)
      .map((n) => `- &a${n + 1} [*a${n}, *a${n}]`)
      .join('\n')}`
  expect(() => load(bomb('x'))).toThrow('past the limit of 1000000 values')
  expect(() => load(bomb('x'.repeat(10_000)))).toThrow('past the limit of 16777216 bytes')
})

test('a document has a depth limit, however it gets deep', () => {
  const chain = range(300).map((n) => `- &a${n + 1} [*a${n}]`)
  expect(() => load(`description: ${'['.repeat(50_000)}${']'.repeat(50_000)}`)).toThrow('limit of 200 levels')
  expect(() => load(`description:\n- &a0 x\n${chain.join('\n')}`)).toThrow('limit of 200 levels')
  expect(() => load('parameters: {p: {type: json}}', { parameters: { p: '['.repeat(50_000) } })).toThrow('200 levels')
})

test('a long chain of conditions is refused before the call stack ends', () => {
  const chain = range(5000).map((n) => `  c${n}: {not: c${n + 1}}`)
  expect(() => evaluate('{if: [c0, a, b]}', `conditions:\n${chain.join('\n')}\n  c5000: true`)).toThrow('limit of 500')
})

test('stacks nest down to the limit and no further', () => {
  const files = Object.fromEntries(range(5).map((n) => [`${n}.yaml`, `${HEADER}resources: {a: {type: ${n + 1}.yaml}}`]))
  const third = nest(
    nest(nest(load('resources: {a: {type: 0.yaml}}', { files, limits: { nestingDepth: 3 } }), 'a'), 'a'),
    'a',
  )
  expect(() => nest(third, 'a')).toThrow(
    'past the limit of 3 levels: main.yaml -> 0.yaml -> 1.yaml -> 2.yaml -> 3.yaml',
  )
})

test('a template and a group each have a limit on resources', () => {
  const limits = { resources: 1 }
  expect(() => load('resources: {a: {type: OS::Heat::None}, b: {type: OS::Heat::None}}', { limits })).toThrow(
    '2 resources are past',
  )
  const stack = load('resources: {a: {type: OS::Heat::None}}', { limits })
  const members = ['0', '1'].map((name) => ({ name, type: 'OS::Heat::None', properties: null, origin: [] }))
  expect(() => [...stack.resources.values()].map((group) => stack.assemble(group, members, IDENTITY))).toThrow(
    '2 resources are past',
  )
})

test('a chain of 20,000 resources loads', () => {
  const chain = range(20_000).map((n) => `  r${n}: {type: OS::Heat::None, depends_on: r${n + 1}}`)
  expect(
    load(`resources:\n${chain.join('\n')}\n  r20000: {type: OS::Heat::None}`).resources.get('r0')?.dependsOn,
  ).toEqual(['r1'])
}, 30_000)

test('repeat is refused before it builds too many items', () => {
  const list = texts(1000)
  expect(() => evaluate(`{repeat: {for_each: {A: ${list}, B: ${list}, C: ${list}}, template: ABC}}`)).toThrow(
    '1000000000 items are past the limit of 100000',
  )
})

test.each([
  '{str_replace: {template: {get_param: big}, params: {x: {get_param: big}}}}',
  `{list_join: [{get_param: big}, ${texts(5000)}]}`,
  '{repeat: {for_each: {x: [{get_param: big}]}, template: {get_param: big}}}',
  `[${range(100)
    .map(() => '{get_param: big}')
    .join()}]`,
])('no function builds a value past the size limit (%#)', (expression) => {
  const parameters = { big: 'x'.repeat(500_000) }
  expect(() => evaluate(expression, 'parameters: {big: {type: string}}', { parameters })).toThrow(
    'past the limit of 16777216 bytes',
  )
})

test('a pattern that backtracks without end is stopped', () => {
  const declaration = 'parameters: {p: {type: string, constraints: [{allowed_pattern: "(a+)+\\\\1b"}]}}'
  expect(() => load(declaration, { parameters: { p: 'a'.repeat(200) }, limits: { regexMillis: 20 } })).toThrow(
    'cannot be checked against the pattern',
  )
})

test('yaql gets the limit on collections', () => {
  expect(() => evaluate('{yaql: {expression: "range(50).sum()"}}', '', { limits: { yaqlIterators: 10 } })).toThrow(
    /value\.yaql: .*10/,
  )
})

test('the list of errors is bounded', () => {
  const found = problems(() =>
    load(
      range(5000)
        .map((n) => `section${n}: 1`)
        .join('\n'),
    ),
  )
  expect(found).toHaveLength(201)
  expect(found.at(-1)).toContain('stopped after 200 errors')
})
