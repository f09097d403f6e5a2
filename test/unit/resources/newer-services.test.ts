import { expect, onTestFinished, test } from 'vitest'
import { formatMarker, memberTag } from '../../../src/engine/model/marker.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { markerTag, markText } from '../../../src/resources/common/marker.ts'
import { endpoint, scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

const ID = '11111111-1111-1111-1111-111111111111'

async function start(...services: string[]) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = services.map((type) => endpoint(type, cloud.url))
  const stack = new Harness({ cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
  onTestFinished(() => stack.stop())
  return { cloud, stack }
}

test.for([
  ['json_string', '{"a": 1}', '{a}'],
  ['octavia.availabilityzone', 'north', 'south'],
  ['octavia.availabilityzoneprofile', 'small', 'large'],
])('a parameter may have the constraint %s', async ([custom_constraint, good, bad]) => {
  const { cloud, stack } = await start('load-balancer')
  cloud.on('GET /v2.0/lbaas/availabilityzones', { body: { availability_zones: [{ name: 'north' }] } })
  cloud.on('GET /v2.0/lbaas/availabilityzoneprofiles', {
    body: { availability_zone_profiles: [{ id: ID, name: 'small' }] },
  })
  const template = { parameters: { given: { type: 'string', constraints: [{ custom_constraint }] } } }
  expect((await stack.apply(template, { parameters: { given: good } })).stackStatus).toBe('CREATE_COMPLETE')
  expect((await stack.apply(template, { parameters: { given: bad } })).readiness.reason).toBe('Invalid')
})

test('a Barbican that issues no certificates says what to use', async () => {
  const { cloud, stack } = await start('key-manager')
  const description = "Provided object does not match schema 'Order': 'certificate' is not one of ['key', 'asymmetric']"
  cloud.on('GET /v1/orders', { body: { orders: [] } })
  cloud.on('POST /v1/orders', { status: 400, body: { code: 400, title: 'Bad Request', description } })
  const { failure } = await stack.apply({
    resources: { order: { type: 'OS::Barbican::Order', properties: { type: 'certificate' } } },
  })
  expect(failure).toMatchObject({ category: 'Template', hint: expect.stringContaining('CertificateContainer') })
})

test.for([
  ['OS::Barbican::Order', 'type', 'certificate', 'key'],
  ['OS::Aodh::LBMemberHealthAlarm', 'alarm_actions', ['trust+heat://'], ['https://example.org']],
] as const)('validation of an %s warns of its %s', ([type, property, doubtful, sound]) => {
  const warned = [doubtful, sound].map((value) => catalogue.types.get(type)!.warnings!(new Map([[property, value]])))
  expect(warned).toMatchObject([[{ property }], []])
})

test.for([
  "Using method 'application_credential' is not allowed for managing trusts.",
  'Delegated tokens cannot manage trusts.',
])('an alarm that Aodh fails with "%s" is not blamed on the cloud', async (faultstring) => {
  const { cloud, stack } = await start('alarming')
  cloud.on('GET /v2/alarms', { body: [] })
  cloud.on('POST /v2/alarms', { status: 500, body: { error_message: { faultcode: 'Server', faultstring } } })
  const properties = { alarm_actions: ['trust+https://hooks.example/alarm'] }
  const { failure } = await stack.apply({ resources: { alarm: { type: 'OS::Aodh::EventAlarm', properties } } })
  expect(failure).toMatchObject({ category: 'Rejected', hint: expect.stringContaining('log in with a password') })
})

test('a zone that is shared with another project names the share', async () => {
  const { cloud, stack } = await start('dns')
  const zone = { body: { id: ID, status: 'ACTIVE', shared: true } }
  cloud.on('GET /v2/zones', { body: { zones: [] } })
  cloud.on('POST /v2/zones', zone)
  cloud.on(`GET /v2/zones/${ID}`, zone)
  cloud.on(`PATCH /v2/zones/${ID}`, zone)
  cloud.on(`GET /v2/zones/${ID}/recordsets`, { body: { recordsets: [] } })
  cloud.on(`GET /v2/zones/${ID}/shares`, { body: { shared_zones: [{ id: 'share' }] } })
  cloud.on(`DELETE /v2/zones/${ID}`, {
    status: 400,
    body: { type: 'zone_is_shared', request_id: 'req-1', message: 'Shared' },
  })
  const properties = { name: 'example.org.', email: 'admin@example.org' }
  await stack.apply({ resources: { zone: { type: 'OS::Designate::Zone', properties } } })
  expect((await stack.delete()).failure?.blockedBy).toEqual([{ type: 'zone_share', id: 'share' }])
})

test.for([
  ["Designate's description", 160, 5, markText],
  ["a description, name or Barbican's mode", 255, 10, markText],
  ["Octavia's tag", 255, 10, (_: string, marker: string) => markerTag(marker)],
] as const)('the marker fits %s of %d characters within %d scaling groups', ([, longest, groups, write]) => {
  const marker =
    formatMarker(ID, 'abcdefgh', 'path', 'holder') + memberTag('abcdefgh', 'group', 'abcdefghijkl').repeat(groups)
  const written = write('x'.repeat(longest), marker, longest)
  expect([written.length <= longest, written.includes(marker)]).toEqual([true, true])
})
