import { expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { inputOf, runStack } from '../../../testbed/engine/engine.ts'

test.for([
  ['OS::Monasca::Notification', /retired Monasca\. Use an OS::Aodh alarm/],
  ['OS::Sahara::Cluster', /retired Sahara/],
  ['OS::Senlin::Node', /retired Senlin\. Use OS::Heat::AutoScalingGroup/],
  ['OS::Vitrage::Template', /retired Vitrage/],
  ['OS::Neutron::FirewallRule', /removed its API, FWaaS v1.*Use OS::Neutron::SecurityGroup/],
  ['OS::Neutron::NetworkGateway', /NSX plug-in.*Use OS::Neutron::L2Gateway/],
  ['OS::Neutron::PoolMember', /removed its API, LBaaS v1\. Use OS::Octavia::PoolMember/],
  ['OS::Neutron::PortChain', /Heat itself marks it as unsupported/],
] as const)('a template with %s is refused with the reason', async ([type, reason]) => {
  const { readiness } = await runStack(inputOf({ resources: { old: { type } } }))
  expect(readiness.message).toContain(`Heat has the type "${type}", but this operator does not, because `)
  expect(readiness.message).toMatch(reason)
})

test('a type that a reason recommends is one of Heat', () => {
  const named = [...catalogue.missing.values()].flatMap((reason) => reason.match(/OS::\w+::\w+/g) ?? [])
  expect(named.filter((name) => !catalogue.types.has(name) && !catalogue.missing.has(name))).toEqual([])
})
