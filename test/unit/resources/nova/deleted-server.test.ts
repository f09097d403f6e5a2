import { expect, test } from 'vitest'
import { asObjectType } from '../../../../src/resources/alias/native.ts'
import { server } from '../../../../src/resources/nova/server/server.ts'
import { checked } from './checked.ts'
import { bareServer } from './on-cloud.ts'

/** Nova shows a server as DELETED for a moment before it answers 404. This one never ends that moment. */
function contextFor(status: string) {
  const shown = { id: 'one', status }
  const nova = {
    supports: async () => false,
    lastWriteMillis: async () => 0,
    delete: async () => true,
    post: async () => void (shown.status = 'DELETED'),
    read: async () => shown,
    find: async () => ({ server: shown }),
  }
  const context = {
    id: 'one',
    properties: checked(server, bareServer().properties),
    data: new Map(),
    cloud: { api: () => nova },
    clock: { now: () => 0, sleep: async () => {} },
    peer() {},
    waitingFor() {},
  } as never
  return { context, shown }
}

test.for(['DELETED', 'SOFT_DELETED'])(
  'a server that is %s reads as gone before and after its delete',
  async (status) => {
    const { context, shown } = contextFor(status)
    expect(await asObjectType(server).read(context)).toBeUndefined()
    await asObjectType(server).delete(context)
    expect(shown.status).toBe('DELETED')
    expect(await asObjectType(server).read(context)).toBeUndefined()
  },
)
