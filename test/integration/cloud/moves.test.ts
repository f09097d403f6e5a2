import { randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import type { CloudAccess } from '../../../src/engine/model/desired-state.ts'
import { parseMarker, pathDigest, stackDigest } from '../../../src/engine/model/marker.ts'
import type { Api, Cloud } from '../../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { nested } from '../../../testbed/engine/templates.ts'
import { bareServer, expectStatus, ref, resource } from '../../unit/resources/nova/on-cloud.ts'

const MARKER = /[\da-f-]{36}_[\da-z]{20}/

/** Notes the body of every request that is not a read. */
function recording(access: CloudAccess<Cloud>, writes: string[]): CloudAccess<Cloud> {
  const noted = (real: Api): Api => {
    const methods = (['post', 'put', 'patch', 'delete', 'raw'] as const).map((method) => {
      const send = real[method] as (...args: unknown[]) => unknown
      return [method, (...args: unknown[]) => (writes.push(JSON.stringify(args[1]) ?? method), send(...args))]
    })
    return { ...real, ...Object.fromEntries(methods) }
  }
  return {
    ...access,
    async connect(signal) {
      const connection = await access.connect(signal)
      return { ...connection, cloud: { ...connection.cloud, api: (...args) => noted(connection.cloud.api(...args)) } }
    },
  }
}

test('a volume, a port and a server are renamed and then nested, and only their markers are written', async ({
  onTestFinished,
}) => {
  const { access, cloud } = await testCloud()
  const name = `moves-${randomUUID().slice(0, 8)}`
  const writes: string[] = []
  const stack = new Harness({ name, cloud: recording(access, writes) })
  onTestFinished(async () => {
    await stack.delete()
    await stack.stop()
  })
  const resources = (suffix: string) => ({
    net: resource('Neutron::Net'),
    subnet: resource('Neutron::Subnet', { network: ref('net'), cidr: '10.93.0.0/24' }),
    [`port${suffix}`]: resource('Neutron::Port', { network: ref('net') }),
    [`volume${suffix}`]: resource('Cinder::Volume', { size: 1 }),
    [`server${suffix}`]: bareServer({ networks: [{ port: ref(`port${suffix}`) }] }),
    attachment: resource('Cinder::VolumeAttachment', {
      volume_id: ref(`volume${suffix}`),
      instance_uuid: ref(`server${suffix}`),
    }),
  })
  expectStatus(await stack.apply({ resources: resources('') }), 'CREATE_COMPLETE')
  const { ids } = stack
  const SERVICES = { port: 'network', volume: 'volume', server: 'compute' } as const
  const read = (kind: keyof typeof SERVICES) => api(cloud, SERVICES[kind]).read(`${kind}s`, ids[kind]!)
  const kinds = ['port', 'volume', 'server'] as const
  const before = await Promise.all(kinds.map(read))

  const expectMoved = async (pathOf: (kind: string) => string, count: number) => {
    expectStatus(stack.view, 'UPDATE_COMPLETE')
    for (const [index, kind] of kinds.entries()) {
      const now = await read(kind)
      expect([stack.ids[pathOf(kind)], now?.name, now?.status]).toEqual([
        ids[kind],
        before[index]?.name,
        before[index]?.status,
      ])
      const { path } = parseMarker(MARKER.exec(JSON.stringify(now))![0])
      expect(path, kind).toBe(pathDigest(stackDigest('', '', name), pathOf(kind)))
    }
    const onlyMarker = new RegExp(`^\\{"\\w+":\\{"[\\w:-]+":"(?:\\[heatstack:)?${MARKER.source}\\]?"\\}\\}$`)
    expect(writes.splice(0)).toEqual(Array(count).fill(expect.stringMatching(onlyMarker)))
    expect(await stack.drift()).toEqual([])
  }

  writes.length = 0
  await stack.apply(
    { resources: resources('2') },
    { policy: { moved: kinds.map((from) => ({ from, to: `${from}2` })) } },
  )
  await expectMoved((kind) => `${kind}2`, 3)

  const moved = Object.keys(resources('2')).map((from) => ({ from, to: `app/${from}` }))
  await stack.apply(
    { resources: { app: { type: 'app.yaml' } } },
    { files: { 'app.yaml': nested(resources('2')) }, policy: { moved } },
  )
  await expectMoved((kind) => `app/${kind}2`, 5)
})
