import { expect, test } from 'vitest'
import { STACK_FINALIZER } from '../../../src/api/names.ts'
import { toWatchedStack, unpack } from '../../../src/controller/watch/watched-objects.ts'

const METADATA = { name: 'web', namespace: 'shop', uid: 'u', resourceVersion: '1', generation: 2 }
const CHECK = { annotations: { 'heatstack.dev/check': 'now' } }

function statusWith(reason: string, ...others: string[]) {
  const common = { reason, message: '', observedGeneration: 2, lastTransitionTime: '2026-01-01T00:00:00Z' }
  const ready = { ...common, type: 'Ready', status: reason === 'Succeeded' ? 'True' : 'False' }
  return { observedGeneration: 2, conditions: [ready, ...others.map((type) => ({ ...common, type, status: 'True' }))] }
}

const READY = statusWith('Succeeded')
const ANSWERED = { ...READY, requests: { check: { value: 'now', result: 'Accepted', message: '' } } }

test.each([
  ['Ready', false, {}, READY],
  ['stalled', false, {}, statusWith('Failed', 'Stalled')],
  ['asked, and has answered', false, CHECK, ANSWERED],
  ['asked', true, CHECK, READY],
  ['new', true, { finalizers: [] }, undefined],
  ['changed', true, { generation: 3 }, READY],
  ['stalled and changed', true, { generation: 3 }, statusWith('Failed', 'Stalled')],
  ['being deleted', true, { deletionTimestamp: '2026-01-01T00:00:00Z' }, READY],
  ['interrupted', true, {}, statusWith('Progressing', 'Reconciling')],
])('a stack that is %s has work: %s', (_, hasWork, metadata, status) => {
  const object = { metadata: { ...METADATA, finalizers: [STACK_FINALIZER], ...metadata }, status }
  expect(toWatchedStack(object).hasWork).toBe(hasWork)
})

test('the spec and the status are unpacked as they came', () => {
  const spec = { parameters: { large: 2n ** 62n + 1n, text: 'é 雲 \ud800', nothing: null } }
  const status = { ...READY, unknown: [1.5] }
  expect(unpack(toWatchedStack({ metadata: METADATA, spec, status }))).toMatchObject({ spec, status })
})
