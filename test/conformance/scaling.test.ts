import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../src/hot/core/limits.ts'
import { toPlain } from '../../src/hot/value/plain.ts'
import { parseDocument } from '../../src/hot/yaml/index.ts'
import { ScalingStack } from '../unit/resources/heat/scaling-stack.ts'

type Step = { parameters?: Record<string, unknown>; desired?: number; signal?: string; wait?: number }

const read = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8')
const source = parseDocument({ path: 'cases', text: read('scaling-cases.yaml') }, DEFAULT_LIMITS, 'yaml').value
const { template, cases } = toPlain(source) as unknown as { template: string; cases: Record<string, Step[]> }
const recorded = JSON.parse(read('scaling-recorded.json')) as Record<string, unknown[]>

const policies = new Set(Object.values(cases).flatMap((steps) => steps.flatMap(({ signal }) => signal ?? [])))
const urls = [...policies].map((name) => `${name}: {get_attr: [${name}, signal_url]}`)
const withUrls = `${template}  urls: {value: {${urls.join(', ')}}}\n`

/** The outputs that have a value, with members called m0, m1... in order of appearance. */
function observe(stack: ScalingStack, members: string[]) {
  const { urls: _, ...outputs } = stack.outputs
  const names = new Map(Object.entries<string>(outputs.refs_map).map(([name, reference]) => [reference, name]))
  let text = JSON.stringify(outputs)
  for (const reference of outputs.refs as string[]) {
    const name = names.get(reference)!
    if (!members.includes(name)) members.push(name)
    const label = `m${members.indexOf(name)}`
    text = text.replaceAll(`"${reference}"`, `"id of ${label}"`).replaceAll(`"${name}"`, `"${label}"`)
  }
  return JSON.parse(text) as unknown
}

test.for(Object.entries(cases))('as in Heat, %s', async ([title, steps]) => {
  const stack = new ScalingStack()
  const members: string[] = []
  const seen = []
  for (const { parameters, desired, signal, wait = 0 } of steps) {
    const sized = withUrls.replace('# desired_capacity: N', desired === undefined ? '' : `desired_capacity: ${desired}`)
    if (parameters) await stack.apply(sized, { parameters })
    if (signal) await stack.call(stack.outputs.urls[signal], {})
    stack.skip(wait)
    expect(stack.view.failure).toBeUndefined()
    seen.push(observe(stack, members))
  }
  expect(seen).toEqual(recorded[title])
})
