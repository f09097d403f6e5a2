import { expect, test } from 'vitest'
import { asObjectType } from '../../../../src/resources/alias/native.ts'
import { server } from '../../../../src/resources/nova/server/server.ts'
import { checked } from './checked.ts'
import { bareServer } from './on-cloud.ts'

const SECONDS_TO_DELETE = 61

/** The simulator has no soft delete. This Nova keeps the server until it is forced, and ends with one look at it idle. */
function slowNova(now: () => number, listsTask: boolean) {
  let [forcedAt, isGone] = [Infinity, false]
  const isDeleting = () => now() >= forcedAt && now() < forcedAt + SECONDS_TO_DELETE * 1000
  return {
    isGone: () => isGone,
    supports: async () => listsTask,
    lastWriteMillis: async () => 0,
    delete: async () => true,
    post: async () => void (forcedAt = Math.min(forcedAt, now())),
    isListed: async () => isDeleting(),
    async read() {
      if (isGone) return undefined
      isGone = now() >= forcedAt && !isDeleting()
      return { id: 'one', status: 'SOFT_DELETED', 'OS-EXT-STS:task_state': isDeleting() ? 'deleting' : null }
    },
    get: async () => ({ instanceActions: [] }),
  }
}

test.for([
  ['shown', false],
  ['listed', true],
] as const)('a slow forced delete succeeds where its task is %s', async ([, listsTask]) => {
  let time = 0
  const nova = slowNova(() => time, listsTask)
  await asObjectType(server).delete({
    id: 'one',
    properties: checked(server, bareServer().properties),
    data: new Map(),
    cloud: { api: () => nova },
    clock: { now: () => time, sleep: async (millis: number) => void (time += millis) },
    peer() {},
    waitingFor() {},
  } as never)
  expect(nova.isGone()).toBe(true)
})
