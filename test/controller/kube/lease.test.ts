import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { KubeClient } from '../../../src/controller/kube/client.ts'
import { Lease } from '../../../src/controller/kube/lease.ts'
import { Tenure } from '../../../src/controller/kube/tenure.ts'
import { sharedCluster } from '../../support/kubernetes.ts'
import { directClient, faultyProxy, quiet } from '../faulty-proxy.ts'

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

  test('is known to be lost, here and on other threads, before any timer has had the chance to fire', async () => {
    const ns = await (await sharedCluster()).namespace()
    const leader = candidate(directClient(ns), ns.name, 'leader', 60)
    const elsewhere = new Tenure(leader.tenure.memory)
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
