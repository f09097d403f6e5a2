import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { KubeClient } from '../../../src/kube/client.ts'
import { Lease } from '../../../src/controller/lease/lease.ts'
import { leaseName } from '../../../src/api/lease-scope.ts'
import { LeaseDeadline } from '../../../src/controller/lease/lease-deadline.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { directClient, faultyProxy, quiet } from '../../../testbed/cluster/faulty-proxy.ts'

const NEVER = new AbortController().signal

function candidate(client: KubeClient, namespace: string, identity: string, seconds: number) {
  const onLost = vi.fn()
  const lease = new Lease({ client, log: quiet, name: { namespace, name: 'lease' }, identity, seconds, onLost })
  onTestFinished(() => lease.release())
  return Object.assign(lease, { onLost })
}

describe('a lease', () => {
  test('has one holder, who hands it over on release', async () => {
    const ns = await (await sharedCluster()).namespace()
    const client = directClient(ns)
    const [first, second] = [candidate(client, ns.name, 'first', 30), candidate(client, ns.name, 'second', 30)]
    expect(await first.acquire(NEVER)).toBe(true)
    expect(await second.acquire(AbortSignal.timeout(300))).toBe(false)
    await first.release()
    expect((await ns.get('lease', 'lease')).spec.holderIdentity).toBe('')
    expect(await second.acquire(NEVER)).toBe(true)
    expect((await ns.get('lease', 'lease')).spec).toMatchObject({ holderIdentity: 'second', leaseTransitions: 1 })
    expect(first.onLost).not.toHaveBeenCalled()
  })

  test('is watched by a standby, who takes it on release without asking in between', async () => {
    const ns = await (await sharedCluster()).namespace()
    const proxy = await faultyProxy(ns)
    const leader = candidate(directClient(ns), ns.name, 'leader', 36_000)
    await leader.acquire(NEVER)
    const acquired = candidate(proxy.client, ns.name, 'standby', 36_000).acquire(NEVER)
    await vi.waitUntil(() => proxy.seen.length >= 4, 60_000)
    await sleep(1000)
    expect(proxy.seen).toHaveLength(4)
    await leader.release()
    expect(await acquired).toBe(true)
  })

  test('makes nobody a standby who cannot read it', async () => {
    const ns = await (await sharedCluster()).namespace()
    const proxy = await faultyProxy(ns)
    await candidate(directClient(ns), ns.name, 'leader', 600).acquire(NEVER)
    const [stop, onStandby] = [new AbortController(), vi.fn()]
    proxy.fault = () => 'refuse'
    const acquired = candidate(proxy.client, ns.name, 'standby', 600).acquire(stop.signal, onStandby)
    await vi.waitUntil(() => proxy.seen.length > 2, 60_000)
    expect(onStandby).not.toHaveBeenCalled()
    proxy.fault = () => undefined
    await vi.waitUntil(() => onStandby.mock.calls.length, 60_000)
    stop.abort()
    expect(await acquired).toBe(false)
  })

  test('is known to be lost, here and on other threads, before any timer has had the chance to fire', async () => {
    const ns = await (await sharedCluster()).namespace()
    const leader = candidate(directClient(ns), ns.name, 'leader', 60)
    const elsewhere = new LeaseDeadline(leader.deadline.memory)
    expect(leader.isHeld()).toBe(false)
    await leader.acquire(NEVER)
    expect([leader.isHeld(), elsewhere.millisLeft > 0]).toEqual([true, true])
    // As after the machine was suspended, when only the wall clock has moved.
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 41_000)
    const verdicts = [elsewhere.millisLeft > 0, leader.isHeld()]
    clock.mockRestore()
    expect([...verdicts, leader.isHeld()]).toEqual([false, false, false])
    expect(leader.onLost).toHaveBeenCalledOnce()
  })

  test('is given up by a leader that cannot renew before anyone else can take it', async () => {
    const ns = await (await sharedCluster()).namespace()
    const proxy = await faultyProxy(ns)
    const leader = candidate(proxy.client, ns.name, 'leader', 5)
    await leader.acquire(NEVER)
    proxy.fault = () => 'stall'
    await candidate(directClient(ns), ns.name, 'standby', 5).acquire(NEVER)
    expect(leader.onLost).toHaveBeenCalledOnce()
    proxy.fault = () => undefined
    await leader.release()
    expect((await ns.get('lease', 'lease')).spec.holderIdentity).toBe('standby')
  })
})

describe('leases of different scopes', () => {
  const soon = () => AbortSignal.timeout(700)
  const stack = (labels: Record<string, string>) => ({
    namespace: 'a',
    name: 's',
    uid: '',
    resourceVersion: '',
    labels,
  })

  async function setUp() {
    const ns = await (await sharedCluster()).namespace()
    const client = directClient(ns)
    const leaseFor = (namespaces: string[], selector = '') => {
      const scope = { namespaces, selector }
      const name = { namespace: ns.name, name: leaseName(scope) }
      const lease = new Lease({ client, log: quiet, name, scope, identity: randomUUID(), seconds: 15, onLost() {} })
      onTestFinished(() => lease.release())
      return lease
    }
    /** A Lease as release 0.1.0 writes it. */
    const unannotated = async (namespaces: string[], holderIdentity: string) => {
      const name = leaseName({ namespaces, selector: '' })
      const spec = { holderIdentity, leaseDurationSeconds: 600, renewTime: '2100-01-01T00:00:00.000000Z' }
      await ns.apply({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name }, spec })
      return name
    }
    return { ns, leaseFor, unannotated }
  }

  test.for<[string, string[], string, string[], string]>([
    ['a namespace is added', ['a'], '', ['a', 'b'], ''],
    ['a namespace is removed', ['a', 'b'], 'x=1', ['a'], 'x=1'],
    ['namespaces are chosen', [], '', ['a'], ''],
    ['shards are introduced', [], '', [], 'x=1'],
  ])('when %s, the new leader waits for the old', async ([, before, oldSelector, after, newSelector]) => {
    const { leaseFor } = await setUp()
    const [old, next] = [leaseFor(before, oldSelector), leaseFor(after, newSelector)]
    await old.acquire(NEVER)
    expect(await next.acquire(soon())).toBe(false)
    await old.release()
    expect(await next.acquire(NEVER)).toBe(true)
    expect(await leaseFor(before, oldSelector).acquire(soon())).toBe(false)
  })

  test('of several that overlap and start together, one leads', async () => {
    const { leaseFor } = await setUp()
    const leases = ['b', 'c', 'd', 'e'].map((other) => leaseFor(['a', other]))
    const stop = new AbortController()
    const attempts = leases.map((lease) => lease.acquire(stop.signal))
    await Promise.race(attempts)
    stop.abort()
    expect((await Promise.all(attempts)).filter(Boolean)).toHaveLength(1)
  })

  test('with no namespace in common, both lead', async () => {
    const { leaseFor } = await setUp()
    expect(await Promise.all([leaseFor(['a']).acquire(NEVER), leaseFor(['b']).acquire(NEVER)])).toEqual([true, true])
  })

  test('a stack that two selectors match is run by one leader, and by the other once that has gone', async () => {
    const { leaseFor } = await setUp()
    const leases = [leaseFor([], 'size=large'), leaseFor([], 'tier=web')]
    await Promise.all(leases.map((lease) => lease.acquire(NEVER)))
    const both = stack({ size: 'large', tier: 'web' })
    const [owner, ...others] = leases.filter((lease) => !lease.isLeftToAnother(both))
    expect([Boolean(owner), others]).toEqual([true, []])
    expect(leases[1]!.isLeftToAnother(stack({ tier: 'web' }))).toBe(false)
    await owner!.release()
    await expect.poll(() => leases.some((lease) => lease.isLeftToAnother(both)), { timeout: 30_000 }).toBe(false)
  })

  test.for([[[]], [['a', 'c']]])(
    'a leader of %j that records no scope is waited for, and its standbys are then kept out',
    async ([namespaces]) => {
      const { ns, leaseFor, unannotated } = await setUp()
      await unannotated(namespaces!, 'old')
      const next = leaseFor(['a', 'b'])
      expect(await next.acquire(soon())).toBe(false)
      const name = await unannotated(namespaces!, '')
      expect(await next.acquire(NEVER)).toBe(true)
      expect((await ns.get('lease', name)).spec.holderIdentity).toBe('superseded')
    },
  )

  test('an install that keeps its scope is not held up by another that records none', async () => {
    const { leaseFor, unannotated } = await setUp()
    await unannotated(['a'], '')
    await unannotated(['b'], 'other')
    expect(await leaseFor(['a']).acquire(NEVER)).toBe(true)
  })
})
