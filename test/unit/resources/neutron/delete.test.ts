import { describe, expect, it } from 'vitest'
import { CloudFailure } from '../../../../src/resources/cloud/cloud-failure.ts'
import { deleteWhenUnused } from '../../../../src/resources/rest/delete.ts'
import { portBlockers } from '../../../../src/resources/neutron/common/delete.ts'
import type { HookContext } from '../../../../src/resources/common/hook-context.ts'

const PORT = { id: 'port', project_id: 'project', device_owner: 'compute:nova', device_id: 'server' }

/** Deletes a subnet that a server's port holds for so long, on a virtual clock. */
function deleteSubnet(server: object | undefined, portLifeMillis: number) {
  let now = 0
  const api = { list: async () => (now < portLifeMillis ? [PORT] : []), read: async () => server }
  const context = {
    cloud: { projectId: 'project', api: () => api },
    clock: { now: () => now, sleep: async (millis: number) => void (now += millis) },
    peer: () => undefined,
    waitingFor() {},
  } as unknown as HookContext
  const deleted = deleteWhenUnused(context, {
    what: 'subnet',
    async request() {
      if (now < portLifeMillis) throw new CloudFailure('InUse', 'in use', { status: 409, requestId: 'req-1' })
    },
    blockers: () => portBlockers(context, {}),
  })
  return { deleted, waited: () => now }
}

describe('a delete that a port blocks', () => {
  it.each([undefined, { status: 'SOFT_DELETED' }, { status: 'ACTIVE', 'OS-EXT-STS:task_state': 'deleting' }])(
    "rides out Nova's clean-up after the server %j",
    async (server) => {
      await expect(deleteSubnet(server, 20_000).deleted).resolves.toBeUndefined()
    },
  )

  it('gives up on a port that Nova has forgotten', async () => {
    await expect(deleteSubnet(undefined, Infinity).deleted).rejects.toMatchObject({ category: 'InUse' })
  })

  it('does not wait for a server that is there to stay', async () => {
    const { deleted, waited } = deleteSubnet({ status: 'ACTIVE' }, Infinity)
    await expect(deleted).rejects.toMatchObject({
      message: 'in use',
      details: {
        requestId: 'req-1',
        blockedBy: [
          { type: 'port', id: 'port' },
          { type: 'server', id: 'server' },
        ],
      },
    })
    expect(waited()).toBe(0)
  })
})
