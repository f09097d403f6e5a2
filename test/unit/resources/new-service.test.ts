import { describe, expect, test } from 'vitest'
import { integer, reference, string } from '../../../src/engine/resource/schema.ts'
import type { JsonObject } from '../../../src/hot/value/plain.ts'
import { catalogue, SERVICES } from '../../../src/resources/catalogue.ts'
import { nameFilter } from '../../../src/resources/cloud/lookup-kind.ts'
import { createCatalogue, type ServiceDescriptor } from '../../../src/resources/cloud/service-descriptor.ts'
import { restResource } from '../../../src/resources/rest/rest-resource.ts'
import { endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const bakeryService: ServiceDescriptor = {
  endpoint: {
    name: 'baking',
    title: 'Bakery',
    types: ['baking'],
    version: 'v1',
    collections: { loaves: { singular: 'loaf' } },
    notFound: { formats: ['wsme'] },
  },
  types: [
    restResource('OS::Bakery::Loaf', {
      summary: 'A loaf of bread.',
      service: 'baking',
      collection: 'loaves',
      item: 'loaf',
      properties: {
        name: string('Its name.'),
        oven: reference('bakery.oven', 'Its oven.'),
        grams: integer('Its weight.'),
      },
      attributes: { grams: 'Its weight.' },
    }),
  ],
  lookups: { 'bakery.oven': { noun: 'oven', service: 'baking', collection: 'ovens', filter: nameFilter } },
}

const withBakery = createCatalogue([...SERVICES, bakeryService])

const template = (oven: string) => ({
  parameters: { oven: { type: 'string', default: oven, constraints: [{ custom_constraint: 'bakery.oven' }] } },
  resources: { loaf: { type: 'OS::Bakery::Loaf', properties: { oven: { get_param: 'oven' }, grams: 500 } } },
  outputs: { grams: { value: { get_attr: ['loaf', 'grams'] } } },
})

async function start({ listed = true, override = false } = {}) {
  const cloud = await scriptedCloud({}, undefined, withBakery)
  if (listed) cloud.token.catalog = [endpoint('baking', `${cloud.url}/bakery`)]
  if (override) cloud.keys.set('OS_BAKING_ENDPOINT_OVERRIDE', `${cloud.url}/bakery`)
  const loaves: JsonObject[] = []
  const loaf = () =>
    loaves[0] ? { body: { loaf: loaves[0] } } : { status: 404, body: { faultstring: 'No such loaf' } }
  cloud.on('GET /bakery/v1/ovens', { body: { ovens: [{ id: 'oven-1', name: 'stone' }] } })
  cloud.on('GET /bakery/v1/loaves', () => ({ body: { loaves } }))
  cloud.on('GET /bakery/v1/loaves/loaf-1', loaf)
  cloud.on('POST /bakery/v1/loaves', ({ body }) => {
    loaves.push({ ...(JSON.parse(body) as { loaf: JsonObject }).loaf, id: 'loaf-1' })
    return loaf()
  })
  cloud.on('DELETE /bakery/v1/loaves/loaf-1', () => (loaves.pop() ? { status: 204 } : loaf()))
  const stack = new Harness({ catalogue: withBakery, cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
  return { stack, loaves }
}

describe('a service that is added by its descriptor alone', () => {
  test('has its objects created, read and deleted, with names looked up', async () => {
    const { stack, loaves } = await start()
    const view = await stack.apply(template('stone'))
    expect(view.readiness.reason).toBe('Succeeded')
    expect(view.outputs?.get('grams')).toBe(500n)
    expect(loaves).toMatchObject([{ oven: 'oven-1', grams: 500 }])
    await stack.delete()
    expect(loaves).toEqual([])
  })

  test('has its custom constraint checked in the cloud', async () => {
    const { stack, loaves } = await start()
    const { readiness } = await stack.apply(template('stoen'))
    expect(readiness.message).toContain('The oven "stoen" was not found. Did you mean "stone"?')
    expect(loaves).toEqual([])
  })

  test('is refused on a cloud that lacks it', async () => {
    const { stack } = await start({ listed: false })
    const { readiness } = await stack.apply({ resources: { loaf: { type: 'OS::Bakery::Loaf' } } })
    expect(readiness.message).toContain('The cloud has no public endpoint for Bakery (baking)')
  })

  test('takes an endpoint override', async () => {
    const { stack, loaves } = await start({ listed: false, override: true })
    await stack.apply(template('stone'))
    expect(loaves).toHaveLength(1)
  })

  test('is unknown without the descriptor', async () => {
    const { readiness } = await new Harness({ catalogue }).apply(template('stone'))
    expect(readiness.message).toContain('there is no custom constraint "bakery.oven"')
    expect(readiness.message).toContain('OS::Bakery::Loaf')
  })
})
