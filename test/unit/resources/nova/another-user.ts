import { randomUUID } from 'node:crypto'
import type { TestContext } from 'vitest'
import { PASSWORD } from '../../../../testbed/simulator/accounts.ts'
import { api, NEVER, testCloud, testClouds } from '../../../../testbed/cloud/cloud.ts'
import type { Answer } from './on-cloud.ts'

/** The simulator has these users from the start. */
async function userOnLab({ onTestFinished }: TestContext, role: string, project: string) {
  const keystone = api((await testCloud('admin')).cloud, 'identity')
  const name = `demo-${role}-${randomUUID().slice(0, 8)}`
  const { user }: Answer = await keystone.post(['users'], { user: { name, password: PASSWORD } })
  onTestFinished(async () => void (await keystone.delete(['users', user.id])))
  const [{ id }]: Answer = await keystone.list(['roles'], 'roles', { query: { name: role } })
  await keystone.raw('PUT', ['projects', project, 'users', user.id, 'roles', id])
  return name
}

/** The credentials of another user of the project `demo`. */
export async function anotherUser(context: TestContext, role: 'member' | 'admin') {
  const { authURL, projectId } = (await testCloud()).cloud
  const onLab = process.env.HEATSTACK_TEST_CLOUD_KIND === 'lab'
  const keys = new Map([
    ['OS_AUTH_URL', authURL],
    ['OS_USERNAME', onLab ? await userOnLab(context, role, projectId) : `demo-${role}`],
    ['OS_PASSWORD', PASSWORD],
    ['OS_USER_DOMAIN_NAME', 'Default'],
    ['OS_PROJECT_ID', projectId],
    ['OS_REGION_NAME', 'RegionOne'],
  ])
  const access = testClouds.access({ keys }, 'test')
  return { access, userId: (await access.connect(NEVER)).cloud.userId }
}
