import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { FairQueue } from '../../../src/runtime/fair-queue.ts'
import { WriteSpacing } from '../../../src/openstack/http/write-spacing.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'
import { scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const PUT = 'PUT /neutron/v2.0/ports'

test.for([
  [100, 0],
  [600, 50],
  [20_000, 100],
])('writes that take %s ms go out %s ms apart', ([writeMillis, spacing]) => {
  expect(Object.assign(new WriteSpacing(), { writeMillis }).spacingMillis).toBe(spacing)
})

test('each write to a slow service gets a new connection', async () => {
  const cloud = await scriptedCloud()
  const neutron = await cloud.service('network')
  cloud.on(PUT, () => setTimeout(550, { body: {} }))
  for (let count = 0; count < 3; count++) await neutron.put(['ports'], {})
  expect(await neutron.lastWriteMillis()).toBeGreaterThan(500)
  expect(new Set(cloud.seen(PUT).map(({ port }) => port)).size).toBe(3)
})

test('a task that waits out its spacing holds up no other flow, and can be withdrawn', async () => {
  const queue = new FairQueue(2, () => undefined)
  const [stop, first] = [new AbortController(), Promise.withResolvers<void>()]
  const started: string[] = []
  const spaced = (name: string) =>
    queue.run(
      'large',
      stop.signal,
      () => (started.push(name), first.promise),
      () => 3_600_000,
    )
  const tasks = Promise.allSettled([spaced('first'), spaced('second')])
  await queue.run('small', NEVER, async () => started.push('other'))
  stop.abort('stopped')
  first.resolve()
  expect(await tasks).toMatchObject([{ status: 'fulfilled' }, { reason: 'stopped' }])
  expect(started).toEqual(['first', 'other'])
})
