import { describe, expect, test } from 'vitest'
import { pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { InboxSecret } from '../../../src/store/inbox-secret.ts'
import { loadState } from '../../../src/store/load.ts'
import { moveState } from '../../../src/store/move.ts'
import { manifestData } from '../../../src/store/manifest.ts'
import { segmentName } from '../../../src/store/segment.ts'
import { Fenced, STATE_FORMAT } from '../../../src/engine/model/state-store.ts'
import { changes, many, open, setUp } from './stores.ts'

async function twoNames() {
  const site = await setUp('old')
  const { client, stack: from } = site
  const documents = many(25, 20)
  await (await open(client, from)).store.write(documents)
  return { ...site, from, to: { ...from, name: 'new' }, documents }
}

describe('moving state to another name', () => {
  test('brings every document and waiting signal, as the original, and shuts out the earlier owner', async () => {
    const { client, from, to, documents, secrets } = await twoNames()
    const inbox = new InboxSecret(client, from)
    const signals = new Map([['one', Buffer.from('done')]])
    await inbox.ensure()
    await inbox.add(signals, (await inbox.read())!.version)
    const earlier = (await open(client, from)).store
    expect(await moveState(client, from, to)).toEqual({ kind: 'moved' })
    const moved = await open(client, to)
    expect([moved.documents, moved.store.isCopy]).toEqual([documents, false])
    expect((await new InboxSecret(client, to).read())?.entries).toEqual(signals)
    expect((await secrets()).filter(({ metadata }) => metadata.name.includes('-old-'))).toEqual([])
    await expect(earlier.write(changes({ head: 'late' }))).rejects.toBeInstanceOf(Fenced)
    expect(await moveState(client, from, to)).toEqual({ kind: 'absent' })
  })

  test.for(['refuse', 'lose'] as const)(
    'leaves it whole under exactly one name wherever it ends (%s)',
    async (fault) => {
      const { client, proxy, stack, secrets } = await setUp()
      const documents = many(25, 20)
      for (let survivors = 0, finished = false; !finished; survivors++) {
        const [from, to] = [
          { ...stack, name: `old-${survivors}` },
          { ...stack, name: `new-${survivors}` },
        ]
        await (await open(client, from)).store.write(documents)
        proxy.seen.length = 0
        proxy.fault = () => (proxy.seen.length <= survivors ? undefined : fault)
        finished = await moveState(proxy.client, from, to).then(Boolean, () => false)
        const found = await Promise.all([from, to].map((name) => loadState(client, name, { readOnly: true })))
        expect(found.map((state) => state.kind === 'readable' && state.documents.size).toSorted()).toEqual([0, 25])
        if ((await open(client, to)).documents.size === 0) await moveState(client, from, to)
        expect((await open(client, to)).documents).toEqual(documents)
      }
      expect((await secrets()).filter(({ metadata }) => metadata.name.includes('-old-'))).toEqual([])
    },
  )

  test('leaves both names usable when it is given up half way', async () => {
    const { client, proxy, from, to, documents } = await twoNames()
    const secondShard = ({ method, url }: { method: string; url: URL }) =>
      method === 'PATCH' && url.pathname.endsWith(segmentName(to, 1).name)
    proxy.fault = (seen) => (secondShard(seen) ? 'lose' : undefined)
    await expect(moveState(proxy.client, from, to)).rejects.toThrow('other side closed')
    await (await open(client, to)).store.write(changes({ head: 'fresh' }))
    expect((await open(client, to)).documents).toEqual(changes({ head: 'fresh' }))
    expect((await open(client, from)).documents).toEqual(documents)
  })

  test('refuses a name that has state, and state that is a restored copy', async () => {
    const { client, from, to, documents } = await twoNames()
    const refused = (why: string) => ({ kind: 'refused', message: expect.stringContaining(why) })
    await (await open(client, to)).store.write(changes({ head: 'other' }))
    expect(await moveState(client, from, to)).toEqual(refused('has state of its own'))
    expect(await moveState(client, from, from)).toEqual(refused('has state of its own'))
    expect((await open(client, to)).documents).toEqual(changes({ head: 'other' }))
    const data = manifestData({ format: STATE_FORMAT, uid: 'another', shards: 2 })
    await client.patch(pathOf(SECRETS, segmentName(from, 0)), { data })
    expect(await moveState(client, from, { ...to, name: 'free' })).toEqual(refused('restored copy'))
    expect((await open(client, from)).documents).toEqual(documents)
  })
})
