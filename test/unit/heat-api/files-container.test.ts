import { expect, test } from 'vitest'
import { readContainerFiles } from '../../../src/heat-api/input/files-container.ts'
import { endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

/** Ceph's gateway, which cuts a listing at 1,000 objects. */
async function gateway(names: string[]) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('object-store', `${cloud.url}/swift/v1`)]
  cloud.on('GET /swift/v1/box', ({ query }) => {
    const rest = names.slice(names.indexOf(query.get('marker') ?? '') + 1)
    return { body: rest.slice(0, 1000).map((name) => ({ name, bytes: 1 })) }
  })
  return { cloud, swift: await cloud.service('object-store') }
}

test('a file in a folder is read without an encoded slash, which a web server in front may refuse', async () => {
  const { cloud, swift } = await gateway(['lib/a b.yaml'])
  cloud.on('GET /swift/v1/box/lib/a%20b.yaml', { body: 'x' })
  expect(await readContainerFiles(swift, 'box', 10)).toEqual([['lib/a b.yaml', 'x']])
})

test('too many objects are refused, although the first page does not show them', async () => {
  const { swift } = await gateway(Array.from({ length: 1001 }, (_, index) => `file${index}`))
  await expect(readContainerFiles(swift, 'box', 10_000)).rejects.toThrow('up to 1000 objects')
})
