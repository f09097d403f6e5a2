import { expect, test } from 'vitest'
import { STALL_MILLIS, StallTimer } from '../../../src/controller/reconcile/stall-timer.ts'

const MISSING = { reason: 'SourceNotReady', message: 'there is no such ConfigMap', outlook: 'unknown' } as const
const NEW = { observedGeneration: -1 }

test('a wait for something that nobody works on stalls after a while, and a new spec starts it again', () => {
  const timer = new StallTimer(NEW, 1)
  expect(timer.judge(MISSING, 0)).toEqual({ notReady: MISSING, until: STALL_MILLIS })
  expect(timer.judge(MISSING, STALL_MILLIS).notReady?.outlook).toBe('stalled')
  timer.reset()
  expect(timer.judge(MISSING, STALL_MILLIS + 1).notReady?.outlook).toBe('unknown')
})

test('a wait for a stack that is at work never stalls', () => {
  const timer = new StallTimer(NEW, 1)
  const working = { reason: 'DependencyNotReady', message: 'base is not Ready' } as const
  timer.judge(working, 0)
  expect(timer.judge(working, 100 * STALL_MILLIS)).toEqual({ notReady: working, until: Infinity })
})

test('a stack that was stalled before a restart still is', () => {
  const conditions = [{ type: 'Stalled', reason: 'SourceNotReady' }] as never
  expect(new StallTimer({ observedGeneration: 3, conditions }, 3).judge(MISSING, 0).notReady?.outlook).toBe('stalled')
})
