import { expect } from 'vitest'
import { byCredential, type HeatClient, logIn, send } from '../../../../testbed/heat-api/client.ts'
import { APPLICATION_CREDENTIAL, DEMO } from '../../../../testbed/simulator/accounts.ts'
import type { Installation, InstalledTest } from '../installation.ts'
import { authUrlOf, network, PATIENCE, template } from '../tenants.ts'

function credentialsOf({ simulator }: Installation, stack: string) {
  return simulator.applicationCredentials().filter(({ name }) => name.includes(stack.split('/')[3]!))
}

const ownersOf = (site: Installation, stack: string) => credentialsOf(site, stack).map(({ owner }) => owner.name)

function atKeystone({ simulator }: Installation, { options }: HeatClient, method: string, path: string, body?: object) {
  const url = `${authUrlOf(simulator)}/users/${options.userId}/application_credentials${path}`
  return send(method, url, { headers: { 'x-auth-token': options.token }, body })
}

async function holderOf(site: Installation, credential: { id: string; secret: string }): Promise<HeatClient> {
  return (await site.user('demo')).with(await logIn(authUrlOf(site.simulator), byCredential(credential)))
}

async function update(client: HeatClient, stack: string, name: string): Promise<void> {
  await client.call('PUT', stack, network(name))
  await client.until(stack, 'UPDATE_COMPLETE')
}

export function credentialCases(test: InstalledTest): void {
  test('a caller who cannot make a credential gets 403 with the reason, and nothing is stored', async ({ site }) => {
    const [demo, restricted] = [await site.user('demo'), await holderOf(site, APPLICATION_CREDENTIAL)]
    const body = { stack_name: 'refused', ...network('refused') }
    const before = await site.stored.secretNames('demo')
    const refusal = async (client: HeatClient) => {
      const { status, text } = await client.send('POST', '/stacks', body)
      return `${status} ${text}`
    }
    expect(await refusal(restricted)).toMatch(/^403 .*restricted application credential/)
    const message = 'maximum of 2 already exceeded for user'
    const stop = site.simulator.intercept(({ method, path }) =>
      method === 'POST' && path.endsWith('application_credentials') ? { answer: 403, message } : undefined,
    )
    expect(await refusal(demo).finally(stop)).toMatch(new RegExp(`^403 .*${message}`))
    expect(await site.stored.secretNames('demo')).toEqual(before)
    expect(await site.stored.heatStack('demo', 'refused')).toBeUndefined()
  })

  test('a token that is revoked after it was validated gets 401, at which clients log in again', async ({ site }) => {
    const demo = await site.user('demo')
    const made = await atKeystone(site, demo, 'POST', '', { application_credential: { name: 'revoked' } })
    const credential = made.body.application_credential
    const holder = await holderOf(site, credential)
    await holder.call('GET', '/stacks')
    await atKeystone(site, demo, 'DELETE', `/${credential.id}`)
    const { status, text } = await holder.send('POST', '/stacks/preview', { stack_name: 'late', ...network('late') })
    expect(status, text).toBe(401)
  })

  test("a stack has a restricted credential with its caller's roles, and an unrestricted one can make it", async ({
    site,
  }) => {
    const given = { name: 'pipeline', unrestricted: true, roles: [{ name: 'member' }] }
    const admin = await site.user('demo-admin')
    const { body } = await atKeystone(site, admin, 'POST', '', { application_credential: given })
    const pipeline = await holderOf(site, body.application_credential)
    const stack = await pipeline.build('piped', network('piped'))
    expect(credentialsOf(site, stack)).toMatchObject([
      { unrestricted: false, owner: { name: 'demo-admin', roles: ['member'] } },
    ])

    // The same user's change of input takes the roles of the token that it came with, be they more or fewer.
    await update(admin, stack, 'piped')
    expect(credentialsOf(site, stack)).toMatchObject([{ owner: { roles: ['admin', 'member', 'reader'] } }])
    await update(pipeline, stack, 'piped')
    expect(credentialsOf(site, stack)).toMatchObject([{ owner: { roles: ['member'] } }])
    await atKeystone(site, admin, 'DELETE', `/${body.application_credential.id}`)
  })

  test("a credential is removed at its own user's first request after the stack has gone", async ({ site }) => {
    const [demo, member] = [await site.user('demo'), await site.user('demo-member')]
    const stack = await demo.build('passing', network('passing'))
    const secrets = async () =>
      (await site.stored.secretNames('demo')).filter((name) => name.includes(stack.split('/')[3]!))
    await member.remove(stack)
    await expect.poll(secrets, PATIENCE).toEqual([expect.stringContaining('credential')])
    await expect.poll(() => member.get('/stacks?name=passing'), PATIENCE).toEqual({ stacks: [] })
    await (await holderOf(site, APPLICATION_CREDENTIAL)).get('/stacks')
    expect(ownersOf(site, stack)).toEqual(['demo'])
    await demo.get('/build_info')
    expect([ownersOf(site, stack), await secrets()]).toEqual([[], []])
  })

  test('requests are answered while Keystone is slow to remove a credential', async ({ site }) => {
    const demo = await site.user('demo')
    const stack = await demo.build('lingering', network('lingering'))
    const { id } = credentialsOf(site, stack)[0]!
    const released = Promise.withResolvers<void>()
    const stop = site.simulator.intercept(({ method, path }) =>
      method === 'DELETE' && path.endsWith(id) ? released.promise : undefined,
    )
    await demo.remove(stack)
    await demo.get('/stacks')
    expect(site.api.logs()).not.toContain('cannot remove unused credentials')
    expect(ownersOf(site, stack)).toEqual(['demo'])
    stop()
    released.resolve()
    await expect.poll(() => ownersOf(site, stack), PATIENCE).toEqual([])
  })

  test("another user's change of input replaces the credential, or gets 403", async ({ site }) => {
    const [admin, demo] = [await site.user('demo-admin'), await site.user('demo')]
    const restricted = await holderOf(site, APPLICATION_CREDENTIAL)
    const stack = await admin.build('handed', network('handed'))
    await demo.call('POST', `${stack}/actions`, { check: null })
    await demo.until(stack, 'CHECK_COMPLETE')
    expect((await restricted.send('PATCH', stack, {})).status).toBe(403)
    expect(ownersOf(site, stack)).toEqual(['demo-admin'])

    // Only an administrator may share a network.
    const resources = { shared: { type: 'OS::Neutron::Net', properties: { shared: true } } }
    await demo.call('PUT', stack, { template: template({ resources }) })
    expect((await demo.until(stack, 'UPDATE_FAILED')).stack_status_reason).toContain('create_network:shared')
    await admin.get('/stacks')
    const own = credentialsOf(site, stack)
    expect(ownersOf(site, stack)).toEqual(['demo'])

    await update(restricted, stack, 'handed')
    expect(credentialsOf(site, stack)).toEqual(own)
  })

  test('a stack whose credential has gone can be deleted by another member', async ({ site }) => {
    const [demo, member] = [await site.user('demo'), await site.user('demo-member')]
    const stack = await demo.build('left', network('left'))
    await atKeystone(site, demo, 'DELETE', `/${credentialsOf(site, stack)[0]?.id}`)
    await member.remove(stack)
    expect(site.simulator.census().filter(({ name }) => name === 'left')).toEqual([])
  })

  test('an administrator who crosses projects stores no credential', async ({ site }) => {
    const [demo, admin] = [await site.user('demo'), await site.user('admin', site.allProjects)]
    const crossing = admin.with({ projectId: DEMO.projectId })
    const stack = await demo.build('visited', network('visited'))
    const own = credentialsOf(site, stack)
    await update(admin, stack, 'visited')
    await update(crossing, stack, 'renamed by admin')
    expect(site.simulator.census().map(({ name }) => name)).toContain('renamed by admin')
    expect((await crossing.send('POST', '/stacks', { stack_name: 'planted', ...network('planted') })).status).toBe(403)
    await crossing.remove(stack)
    expect(credentialsOf(site, stack)).toEqual(own)
    expect(site.simulator.applicationCredentials().filter(({ owner }) => owner.name === 'admin')).toEqual([])
  })

  test("a Secret in another project's namespace cannot have an administrator's credential removed", async ({
    site,
  }) => {
    const admin = await site.user('admin', site.allProjects)
    const { body } = await atKeystone(site, admin, 'POST', '', { application_credential: { name: 'backups' } })
    const annotations = { 'heatstack.dev/user': admin.options.userId, 'heatstack.dev/used': 'true' }
    const metadata = { name: 'backups', namespace: 'other', labels: { 'heatstack.dev/api': 'credential' }, annotations }
    await site.cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata })
    const other = await site.user('other', site.allProjects)
    await other.build('barrier', network('barrier'))
    await admin.with({ projectId: other.options.projectId }).get('/stacks')
    expect((await atKeystone(site, admin, 'DELETE', `/${body.application_credential.id}`)).status).toBe(204)
    await site.cluster.kubectl(['delete', 'secret', 'backups', '--namespace=other'])
  })
}
