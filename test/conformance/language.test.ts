import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import type { StackView } from '../../src/engine/model/stack-status.ts'
import { dumps } from '../../src/hot/value/json.ts'
import { reveal } from '../../src/hot/value/value.ts'
import { runStack } from '../../testbed/engine/engine.ts'
import { type Case, recordedCases } from './cases.ts'

/** What happens here instead of what Heat does. docs/compatibility.md gives the reason for each. */
const DIFFERENCES = new Map<string, string | RegExp>([
  ['parameters/string-given-boolean', 'validate'],
  ['get_attr/path-from-other-attribute', '{"out": 2}'],
  ['extra-composition/group-type-from-attribute', '{"out": ["n-0", "n-1"]}'],
  ['extra-composition/group-null-unknown-property', '{"out": [1, 1]}'],
  [
    'extra-composition/group-all-attributes-beside-others',
    '{"out": [{"refs": ["id-0", "id-1"], "refs_map": {"0": "id-0", "1": "id-1"}, "removed_rsrc_list": []}, [1, 1]]}',
  ],
  ['extra-composition/cloud-config-same-value-twice', '{"out": "#cloud-config\\na:\\n- 1\\nb:\\n- 1\\n"}'],
  ['extra-composition/random-string-external', /^\{"out": \["(\w{32})", "\1"\]\}$/],
])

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
