import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { describe, expect, type TestContext, vi } from 'vitest'
import { installOnce, objectsIn } from '../../../testbed/operator/install.ts'
import { type Operator, type OperatorOptions, startOperator } from '../../../testbed/operator/operator.ts'
import { endToEnd, PATIENCE, type Site } from '../harness.ts'
import {
  coreStack,
  creates,
  expectExactlyTheStack,
  expectNothingLeft,
  holdFirst,
  ownCloud,
  senders,
  startDeleting,
} from './own-cloud.ts'

const test = endToEnd({ sites: 5, shareOperator: false })

type Context = Pick<TestContext, 'onTestFinished'> & { readonly site: Site }

const leads = (operator: Operator) => operator.logs().includes('"leading"')
const untilLeading = (operator: Operator) => vi.waitUntil(() => leads(operator), PATIENCE)

/** A leader with something done to its surroundings. */
async function rigged({ site, onTestFinished }: Context, options: Partial<OperatorOptions>) {
  const args = ['--leader-elect']
  const operator = await startOperator({ cluster: site, namespaces: [site], args, ...options })
  onTestFinished(async () => void (await operator.kill()))
  await untilLeading(operator)
  return operator
}

/** A kubeconfig that reaches the API server through a relay. After `sever`, whatever is sent there goes unanswered. */
async function severable({ site, onTestFinished }: Context) {
  const config = objectsIn(readFileSync(await installOnce(site), 'utf8'))[0]
  const server = new URL(config.clusters[0].cluster.server)
  const sockets: Socket[] = []
  let severed = false
  const relay = createServer((near) => {
    const far = connect(Number(server.port), server.hostname)
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}))
    if (!severed) near.pipe(far).pipe(near)
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    relay.close()
    for (const socket of sockets) socket.destroy()
  })
  config.clusters[0].cluster.server = `https://127.0.0.1:${(relay.address() as AddressInfo).port}`
  const kubeconfig = `${site.kubeconfig}.${site.name}`
  writeFileSync(kubeconfig, JSON.stringify(config), { mode: 0o600 })
  const sever = () => {
    severed = true
    for (const socket of sockets) socket.unpipe()
  }
  return { kubeconfig, sever }
}

describe.concurrent('with two operator processes', () => {
  test('a leader that is told to stop records its request in flight, and frees a lease that had an hour to run', async ({
    site,
    suite,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const args = ['--leader-elect', '--lease-duration=1h']
    const leader = await suite.start([site], ...args)
    await untilLeading(leader)
    const standby = await suite.start([site], ...args)
    const server = holdFirst(cloud, creates('servers'))
    await site.apply(coreStack())
    await server.arrived
    leader.signal('SIGTERM')
    await vi.waitUntil(() => leader.logs().includes('"stopping"'), PATIENCE)
    expect(leads(standby)).toBe(false)
    server.release()
    expect(await leader.exited).toEqual({ code: 0, signal: null })
    await expectExactlyTheStack(site, cloud)
    expect(cloud.requests.filter(creates('servers'))).toHaveLength(1)
    expect(senders(cloud.requests)).toHaveLength(2)
    await startDeleting(site)
    await expectNothingLeft(site, cloud)
  })

  test('the standby finds the server that a killed leader asked for and never heard of', async ({
    site,
    suite,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const leader = await suite.start([site], '--leader-elect')
    await untilLeading(leader)
    await suite.start([site], '--leader-elect')
    const server = holdFirst(cloud, creates('servers'))
    await site.apply(coreStack())
    await server.arrived
    await leader.kill()
    server.release()
    await expectExactlyTheStack(site, cloud)
    expect(cloud.requests.filter(creates('servers'))).toHaveLength(1)
    await startDeleting(site)
    await expectNothingLeft(site, cloud)
  })

  test('a leader that was frozen past its lease, with a request ready to go, sends nothing when it thaws', async ({
    site,
    suite,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const env = { NODE_OPTIONS: `--import=${import.meta.resolve('./freeze-before-request.ts')}` }
    const leader = await rigged({ site, onTestFinished }, { env })
    await suite.start([site], '--leader-elect')
    await site.apply(coreStack())
    await expectExactlyTheStack(site, cloud)
    const before = { requests: cloud.requests.length, object: await site.get('hs', 'core') }
    const [frozen] = senders(cloud.requests)

    leader.signal('SIGCONT')
    expect(await leader.exited).toEqual({ code: 1, signal: null })
    expect(leader.logs()).toContain('lost the lease')
    expect(senders(cloud.requests.slice(before.requests))).not.toContain(frozen)
    expect(await site.get('hs', 'core')).toEqual(before.object)
    await expectExactlyTheStack(site, cloud)
  })

  test('a leader that is cut off from the API server leaves the cloud alone before the standby leads', async ({
    site,
    suite,
    onTestFinished,
  }) => {
    // It has a booting server to poll for as long as it lives.
    const cloud = await ownCloud({ site, onTestFinished }, { bootMillis: 16_000 })
    const { kubeconfig, sever } = await severable({ site, onTestFinished })
    const leader = await rigged({ site, onTestFinished }, { kubeconfig })
    const standby = await suite.start([site], '--leader-elect')
    const server = holdFirst(cloud, creates('servers'))
    await site.apply(coreStack())
    await server.arrived
    sever()
    server.release()
    const first = await Promise.race([leader.exited, untilLeading(standby)])
    expect(first).toEqual({ code: 1, signal: null })
    expect(leader.logs()).toContain('lost the lease')
    await expectExactlyTheStack(site, cloud)
    expect(senders(cloud.requests)).toHaveLength(2)
  })

  test('a stack moves to another shard while it is being created, and back while it is being deleted', async ({
    site,
    suite,
    onTestFinished,
  }) => {
    const cloud = await ownCloud({ site, onTestFinished })
    const shards = await Promise.all(
      ['a', 'b'].map((name) => suite.start([site], '--leader-elect', `--selector=shard=${name}`)),
    )
    await Promise.all(shards.map(untilLeading))
    const moveTo = (shard: string) => site.kubectl(['label', '--overwrite', 'hs', 'core', `shard=${shard}`])

    // The old shard's request lands only after the new shard has given up looking for it and has made its own.
    const late = holdFirst(cloud, creates('volumes'))
    await site.apply(coreStack({ labels: { shard: 'a' } }))
    await late.arrived
    const attachment = holdFirst(
      cloud,
      ({ method, path }) => method === 'POST' && path.endsWith('os-volume_attachments'),
    )
    await moveTo('b')
    await attachment.arrived
    late.release()
    const volumes = () => cloud.census().filter(({ collection }) => collection === 'volumes')
    await vi.waitUntil(() => volumes().length === 2, PATIENCE)
    attachment.release()
    await expectExactlyTheStack(site, cloud)

    const deletion = holdFirst(cloud, ({ method, path }) => method === 'DELETE' && path.startsWith('routers/'))
    await startDeleting(site)
    await deletion.arrived
    await moveTo('a')
    deletion.release()
    await expectNothingLeft(site, cloud)
    expect(shards.map((shard) => shard.logs().includes('"released"'))).toEqual([true, false])
  })
})
