import { expect, test } from 'vitest'
import { requireDependencies } from '../../../src/controller/reconcile/stack-dependencies.ts'
import { toSummary } from '../../../src/controller/watch/watched-objects.ts'

function waitFor(reason: string, message: string): unknown {
  const common = { reason, message, observedGeneration: 1, lastTransitionTime: '2026-01-01T00:00:00Z' }
  const conditions = [
    { ...common, type: 'Ready', status: 'False' },
    { ...common, type: 'Reconciling', status: 'True' },
  ]
  const base = toSummary({
    metadata: { name: 'base', namespace: 'shop', uid: 'u', resourceVersion: '1', generation: 1 },
    status: { observedGeneration: 1, conditions },
  })
  try {
    return requireDependencies({ get: () => base, list: () => [base] }, 'web', ['base'])
  } catch (error) {
    return error
  }
}

test('the wait for a stack that keeps retrying is timed, even if that stack reports no failure', () => {
  expect(waitFor('ProgressingWithRetry', 'Cannot write spec.outputsTo: exceeded quota')).toMatchObject({
    notReady: { outlook: 'unknown', message: expect.stringContaining('exceeded quota') },
  })
  expect(waitFor('Progressing', 'Creating')).toMatchObject({ notReady: { outlook: undefined } })
})
