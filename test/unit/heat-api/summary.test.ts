import { expect, test } from 'vitest'
import { summarise } from '../../../src/heat-api/stacks/summary.ts'

const CREATED = { status: 'CREATE_COMPLETE', time: '2026-01-01T00:00:00Z' }
const LATER = '2026-01-02T00:00:00Z'

test.each([
  [{ status: 'UPDATE_COMPLETE' }, Date.parse(LATER)],
  [{ status: 'ROLLBACK_COMPLETE' }, Date.parse(LATER)],
  [{ status: 'CHECK_COMPLETE' }, undefined],
  [{ status: 'UPDATE_COMPLETE', path: 'net' }, undefined],
])('a HeatStack that the API did not make, after the event %j, was updated at %s', (event, updatedAt) => {
  const metadata = { name: 'web', namespace: 'n', uid: 'u', resourceVersion: '1', generation: 1 }
  const status = { observedGeneration: 1, events: [CREATED, { ...event, time: LATER }] }
  expect(summarise({ metadata, spec: { template: { inline: '' } }, status }).updatedAt).toBe(updatedAt)
})
