import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { HeatStack } from '../../../src/api/heat-stack.ts'
import { CrashBackoff } from '../../../src/controller/dispatch/crash-backoff.ts'
import type { KubeClient } from '../../../src/kube/client.ts'

/** The watch never shows the annotation here, as when it cannot be written. */
const STACK: HeatStack = {
  metadata: { namespace: 'shop', name: 'web', uid: '1', resourceVersion: '1', generation: 1 },
  status: { observedGeneration: 1 },
}
const changed = (metadata: object): HeatStack => ({ ...STACK, metadata: { ...STACK.metadata, ...metadata } })

async function afterOneDeath() {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const onSurvived = vi.fn()
  const client = { patch: async () => STACK } as unknown as KubeClient
  const crashes = new CrashBackoff({ client, log: pino({ level: 'silent' }), latest: () => STACK, onSurvived })
  await crashes.killedWorker(STACK)
  await crashes.begin(STACK)
  return { crashes, onSurvived }
}

test('a suspect that outlives its attempt by a minute is cleared, and a later death counts as its first', async () => {
  const { crashes, onSurvived } = await afterOneDeath()
  expect([crashes.isSuspected(STACK), crashes.wait(STACK)]).toEqual([true, undefined])
  await vi.advanceTimersByTimeAsync(60_000)
  expect(onSurvived).toHaveBeenCalledOnce()
  expect(crashes.isSuspected(STACK)).toBe(false)
  await crashes.killedWorker(STACK)
  expect(crashes.wait(STACK)).toBeUndefined()
})

test.for([
  ['a new spec', { generation: 2 }],
  ['a retry', { annotations: { 'heatstack.dev/retry': 'again' } }],
  ['an update', { annotations: { 'heatstack.dev/update': 'again' } }],
  ['a deletion', { deletionTimestamp: '2030-01-01T00:00:00Z' }],
  ['a new HeatStack of its name', { uid: '2' }],
] as const)('a stack that has killed two workers stays stalled until %s', async ([, metadata]) => {
  const { crashes } = await afterOneDeath()
  await crashes.killedWorker(STACK)
  await vi.advanceTimersByTimeAsync(86_400_000)
  expect(crashes.wait(STACK)).toMatchObject({ readiness: { kind: 'stalled', reason: 'Failed' } })
  expect([crashes.isSuspected(changed(metadata)), crashes.wait(changed(metadata))]).toEqual([false, undefined])
})
