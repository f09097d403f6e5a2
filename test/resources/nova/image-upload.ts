import { load } from 'js-yaml'
import { expect } from 'vitest'
import { api, testCloud } from '../../support/cloud.ts'
import { type Answer, eventually } from './on-cloud.ts'

async function glanceSession() {
  const { keys, name } = await testCloud()
  const { auth } = (load(keys.get('clouds.yaml') ?? '') as Answer).clouds[name]
  const user = { name: auth.username, password: auth.password, domain: { name: auth.user_domain_name } }
  const scope = { project: { name: auth.project_name, domain: { name: auth.project_domain_name } } }
  const response = await fetch(`${auth.auth_url}/auth/tokens`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity: { methods: ['password'], password: { user } }, scope } }),
  })
  const { catalog } = ((await response.json()) as Answer).token
  const { url } = catalog.find((service: Answer) => service.type === 'image').endpoints[0]
  return async (method: string, path: string, type: string, body: string) => {
    const headers = { 'x-auth-token': response.headers.get('x-subject-token') ?? '', 'content-type': type }
    expect((await fetch(`${url}/v2/${path}`, { method, headers, body })).ok).toBe(true)
  }
}

/** Nova's fake hypervisor leaves a server's image queued for ever, so on the lab the test fills it. */
export async function uploadImageOf(server: string | undefined) {
  if (process.env.HEATSTACK_TEST_CLOUD_KIND !== 'lab') return
  const glance = api((await testCloud()).cloud, 'image')
  const list = (): Promise<Answer[]> => glance.list(['images'], 'images', { query: { instance_uuid: server } })
  await eventually(async () => expect(await list()).toHaveLength(1))
  const [{ id }] = await list()
  const send = await glanceSession()
  const formats = Object.entries({ disk_format: 'raw', container_format: 'bare' })
  const patch = formats.map(([name, value]) => ({ op: 'add', path: `/${name}`, value }))
  await send('PATCH', `images/${id}`, 'application/openstack-images-v2.1-json-patch', JSON.stringify(patch))
  await send('PUT', `images/${id}/file`, 'application/octet-stream', '\0'.repeat(1 << 20))
}
