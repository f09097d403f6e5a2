import { expect, test } from 'vitest'
import { systemClock } from '../../../src/runtime/system-clock.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const expiring = (when: string) => ({
  parameters: { when: { type: 'string', default: when, constraints: [{ custom_constraint: 'expiration' }] } },
  outputs: { when: { value: { get_param: 'when' } } },
})

test('an expiry date that has passed refuses new input, but not a rollback or a restart', async ({
  onTestFinished,
}) => {
  let now = Date.parse('2001-01-01')
  const stack = new Harness({ clock: { ...systemClock, now: () => now } })
  onTestFinished(() => stack.stop())
  await stack.apply(expiring('2002-01-01'))
  await stack.apply(expiring('2003-01-01'))
  now = Date.parse('2004-01-01')
  await stack.restart()
  expect((await stack.settled()).readiness.kind).toBe('done')
  expect((await stack.request('rollback')).stackStatus).toBe('ROLLBACK_COMPLETE')
  expect(stack.outputs).toEqual({ when: '2002-01-01' })
  expect((await stack.apply(expiring('2003-06-01'))).readiness).toMatchObject({
    reason: 'Invalid',
    message: expect.stringContaining('parameters.when.default: "2003-06-01" is not in the future'),
  })
})
