import { describe, expect, test } from 'vitest'
import { statusSchema } from '../../../src/api/status.ts'
import { toWire } from '../../../src/kube/json.ts'
import { conditions } from '../../../src/controller/status/conditions.ts'
import { render } from '../../../src/controller/status/render.ts'
import { REQUESTS } from '../../../src/engine/model/desired-state.ts'
import type { Readiness, StackView } from '../../../src/engine/model/stack-status.ts'
import { Secret, type Term } from '../../../src/hot/value/value.ts'
import { brokenConditionRules } from '../../../testbed/engine/conditions.ts'

const DONE: Readiness = { kind: 'done', reason: 'Succeeded', message: 'Done.' }
const WORKING: Readiness = { kind: 'working', reason: 'Progressing', message: 'Creating.' }
const FAILED: Readiness = { kind: 'stalled', reason: 'Failed', message: 'No room.' }

const EMPTY: StackView = {
  generation: 1,
  readiness: DONE,
  stackId: 'id',
  cloud: undefined,
  revision: {},
  stackStatus: 'CREATE_COMPLETE',
  stackStatusReason: undefined,
  progress: { done: 0, total: 0 },
  outputs: undefined,
  outputErrors: new Map(),
  resources: [],
  events: [],
  failure: undefined,
  plan: undefined,
  drift: undefined,
  requests: new Map(),
  hooks: [],
  snapshots: [],
  handledSignals: [],
  abandoned: false,
  released: false,
}

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index))
const standing = (readiness: Readiness, drift?: { path: string }[]) => ({ generation: 1, readiness, drift })

describe('conditions', () => {
  test.for<[Readiness, string[]]>([
    [DONE, ['Ready=True']],
    [WORKING, ['Ready=False', 'Reconciling=True']],
    [{ kind: 'needs-person', reason: 'Paused', message: 'Paused.' }, ['Ready=False']],
    [FAILED, ['Ready=False', 'Stalled=True']],
  ])('for %j are %j', ([readiness, expected]) => {
    const found = conditions(standing(readiness), [], 0)
    expect(found.map(({ type, status }) => `${type}=${status}`)).toEqual(expected)
    const status = { observedGeneration: 1, stackStatus: 'CREATE_COMPLETE', conditions: found }
    expect(brokenConditionRules({ metadata: { generation: 1 }, status })).toEqual([])
  })

  test('keep their transition time until their status changes', () => {
    const [ready, stalled] = conditions(standing(FAILED), conditions(standing(WORKING), [], 0), 61_500)
    expect([ready?.lastTransitionTime, stalled?.lastTransitionTime]).toEqual([
      '1970-01-01T00:00:00Z',
      '1970-01-01T00:01:01Z',
    ])
  })

  test('report drift without touching Ready', () => {
    expect(conditions(standing(DONE, []), [], 0)).toMatchObject([
      { status: 'True' },
      { type: 'Drifted', status: 'False' },
    ])
    expect(conditions(standing(DONE, [{ path: 'net' }]), [], 0)).toMatchObject([
      { status: 'True' },
      { type: 'Drifted', status: 'True', message: expect.stringContaining('net') },
    ])
  })

  test('that contradict each other are caught by the checker', () => {
    const mixed = [...conditions(standing(DONE), [], 0), ...conditions(standing(FAILED), [], 0).slice(1)]
    const status = { observedGeneration: 1, conditions: mixed, revision: { desired: 'b', applied: 'a' } }
    expect(brokenConditionRules({ metadata: { generation: 1 }, status })).toEqual(
      expect.arrayContaining([
        'Ready, Reconciling and Stalled exclude each other',
        'Ready needs the desired revision applied',
      ]),
    )
  })
})

describe('a status', () => {
  test('lists failed and busy resources first, the newest events, and destructive changes', () => {
    const statuses: Record<number, string> = { 400: 'CREATE_IN_PROGRESS', 900: 'CREATE_FAILED' }
    const status = render({
      ...EMPTY,
      resources: times(1000, (i) => ({ path: `r${i}`, type: 'T', status: statuses[i] ?? 'CREATE_COMPLETE' })),
      events: times(60, (i) => ({ time: i, path: '', status: 'S', reason: `e${i}` })),
      plan: {
        id: 'p',
        changes: times(501, (i) => ({ path: `r${i}`, type: 'T', action: i < 500 ? 'Create' : 'Delete' })),
      },
    })
    expect(status.resources?.slice(0, 3).map(({ path }) => path)).toEqual(['r900', 'r400', 'r0'])
    expect([status.events?.at(0)?.reason, status.events?.at(-1)?.reason]).toEqual(['e10', 'e59'])
    expect(status.plan?.changes[0]?.action).toBe('Delete')
    expect(status.omitted).toEqual({ resources: 800, events: 10, plan: 1 })
  })

  test('masks secrets, and shows as text the numbers that Kubernetes cannot hold', () => {
    const outputs = new Map<string, Term>([
      ['__proto__', ['open', new Secret('closed')]],
      ['numbers', [2n ** 62n + 1n, 2n ** 64n, Infinity, 1.5]],
    ])
    expect(toWire(render({ ...EMPTY, outputs }).outputs)).toBe(
      '{"__proto__":["open","******"],"numbers":[4611686018427387905,"18446744073709551616","Infinity",1.5]}',
    )
  })

  test('fits in an object however long everything in it is', () => {
    const long = '😀'.repeat(5000)
    const all = <T>(item: T) => times(600, () => item)
    const status = render({
      ...EMPTY,
      cloud: { authURL: long, projectId: long, region: long },
      stackStatusReason: long,
      outputs: new Map(times(600, (i) => [`o${i}`, long])),
      outputErrors: new Map(times(600, (i) => [`o${i}`, long])),
      resources: all({ path: long, type: long, status: 'CREATE_FAILED', reason: long, physicalId: long }),
      events: all({ time: 0, path: long, status: 'S', reason: long }),
      failure: { category: 'InUse', path: long, message: long, hint: long, blockedBy: all({ type: long, id: long }) },
      plan: { id: 'p', changes: all({ path: long, type: long, action: 'Update', properties: times(3, () => long) }) },
      drift: all({ path: long, kind: 'Changed' }),
      requests: new Map(REQUESTS.map((name) => [name, { value: long, result: 'Refused', message: long }])),
      hooks: all({ path: long, hook: 'pre-create' }),
      snapshots: all({ name: long, time: 0, status: long }),
    })
    expect(statusSchema.safeParse(status).error).toBeUndefined()
    expect(Buffer.byteLength(toWire(status))).toBeLessThan(640 * 1024)
    expect(toWire(status)).not.toContain('\\ud83d')
  })
})
