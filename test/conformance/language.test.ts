import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import type { StackView } from '../../src/engine/model/stack-status.ts'
import { dumps } from '../../src/hot/value/json.ts'
import { reveal } from '../../src/hot/value/value.ts'
import { runStack } from '../../testbed/engine/engine.ts'
import { type Case, recordedCases } from './cases.ts'
import { DIFFERENCES } from './differences.ts'

function outcome({ readiness, outputErrors, outputs }: StackView): string {
  if (readiness.reason === 'Invalid') return 'validate'
  if (readiness.reason === 'Failed') return 'create'
  if (readiness.reason !== 'Succeeded') return readiness.reason
  return outputErrors.size > 0 ? 'output' : dumps(reveal(outputs ?? new Map()), { sortKeys: true })
}

function acceptable({ id, expected }: Case): unknown[] {
  const difference = DIFFERENCES.get(id)
  if (difference !== undefined) return [difference instanceof RegExp ? expect.stringMatching(difference) : difference]
  if (typeof expected !== 'string') return [dumps(expected, { sortKeys: true })]
  // What is certain to fail may be refused before anything is created.
  return expected === 'create' ? ['create', 'validate'] : [expected]
}

const cases = recordedCases()

test.for(cases.map((each) => [each.id, each] as const))('%s', async ([, each]) => {
  const view = await runStack(each.input)
  const story = [view.readiness.message, ...view.outputErrors.values()].join('\n')
  expect(outcome(view), story).toBeOneOf(acceptable(each))
  expect(view.failure?.category, story).not.toBe('Internal')
})

test('every deliberate difference is a recorded case that the documentation names', () => {
  const page = readFileSync(new URL('../../docs/compatibility.md', import.meta.url), 'utf8')
  const documented = cases.map(({ id }) => id).filter((id) => page.includes(`\`${id}\``))
  expect(documented.toSorted()).toEqual([...DIFFERENCES.keys()].toSorted())
})
