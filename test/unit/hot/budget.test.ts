import { describe, expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { Harness, inputOf } from '../../../testbed/engine/engine.ts'
import { evaluate, load } from './fixture.ts'

const range = (count: number) => Array.from({ length: count }, (_, index) => index)
const named = (count: number, make: (index: number) => unknown) =>
  Object.fromEntries(range(count).map((index) => [`n${index}`, make(index)]))
const valueOf = (value: unknown) => ({ type: 'OS::Heat::Value', properties: { value } })

/** About 30,000 steps. */
const HEAVY = { yaql: { expression: 'range(100).select(range(100).sum()).sum()' } }
const limits = { expressionSteps: 200_000, totalSteps: 300_000 }

async function apply(template: object, files: Record<string, string> = {}) {
  const stack = new Harness({ limits: { ...DEFAULT_LIMITS, ...limits } })
  const view = await stack.apply(inputOf(template, { files }))
  await stack.stop()
  return view
}

describe('one expression', () => {
  test('may not add up calls that are each within the limit', () => {
    expect(evaluate(JSON.stringify(HEAVY), '', { limits })).toBe(495_000n)
    expect(() => evaluate(JSON.stringify(range(100).map(() => HEAVY)), '', { limits })).toThrow(
      /^main.yaml:3:\d+ outputs.out.value\[\d+\].yaql: this expression's work is past the limit of 200000 steps \(expressionSteps, .*\)$/,
    )
  })

  test.each([
    '{digest: [md5, {get_param: text}]}',
    '{str_split: [x, {get_param: text}, 0]}',
    '{contains: [y, {get_param: list}]}',
    '{contains: [y, {repeat: {for_each: {a: {get_param: list}}, template: a}}]}',
  ])('pays for the size of what it works on: %s', (call) => {
    const sections = 'parameters: {text: {type: string}, list: {type: json}}'
    const setup = { limits, parameters: { text: 'x'.repeat(200_000), list: range(2000).map(String) } }
    expect(() => evaluate(call, sections, setup)).not.toThrow()
    expect(() => evaluate(`[${range(1000).map(() => call)}]`, sections, setup)).toThrow('limit of 200000 steps')
  })
})

describe('one validation', () => {
  test('may not add up expressions that are each within the limit', async () => {
    const { readiness } = await apply({ resources: named(1000, () => valueOf(HEAVY)) })
    expect(readiness).toMatchObject({
      reason: 'Invalid',
      message: expect.stringMatching(/resources.n\d+.properties.value.yaql: .* past the limit of 300000 steps/),
    })
  })

  test('may not add up patterns that each match in time', () => {
    const slow = { type: 'string', default: 'a'.repeat(20), constraints: [{ allowed_pattern: '(a+)+b|a*' }] }
    expect(() => load(`parameters: ${JSON.stringify(named(2000, () => slow))}`, { limits })).toThrow(
      /parameters.n\d+.default: .* past the limit of 300000 steps/,
    )
  })

  test('has more room for more resources', async () => {
    const light = { yaql: { expression: '$.data.select($ + 1).sum()', data: range(10) } }
    const { readiness } = await apply({ resources: named(3000, () => valueOf(light)) })
    expect(readiness.kind).toBe('done')
  })
})

test('outputs that each read the next nested template many times fail, and do not hang', async () => {
  const level = (depth: number) => ({
    heat_template_version: '2021-04-16',
    resources: depth < 12 ? { next: { type: `${depth + 1}.yaml` } } : {},
    outputs: { out: { value: depth < 12 ? { all: range(10).map(() => ({ get_attr: ['next', 'out', 'x'] })) } : {} } },
  })
  const files = Object.fromEntries(range(13).map((depth) => [`${depth}.yaml`, JSON.stringify(level(depth))]))
  const { outputErrors } = await apply(level(0), files)
  expect(outputErrors?.get('out')).toContain('past the limit of 300000 steps')
})
