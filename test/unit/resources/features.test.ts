import { expect, onTestFinished, test } from 'vitest'
import { Harness } from '../../../testbed/engine/engine.ts'
import { scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'

const listeners = { AvailabilityZones: [], Listeners: [] }

test.for([
  ['OS::Neutron::QoSPolicy', {}, 'Neutron\'s extension "qos"'],
  ['OS::Neutron::Quota', { project: 'mine', port: 1 }, 'Neutron\'s extension "quotas"'],
  ['OS::Designate::Zone', { name: 'a.example.', email: 'me@a.example' }, 'no public endpoint for Designate'],
  ['AWS::ElasticLoadBalancing::LoadBalancer', listeners, 'no public endpoint for Octavia'],
  ['AWS::S3::Bucket', {}, 'no public endpoint for Swift'],
] as const)(
  '%s on a cloud that lacks its feature is refused before anything is made',
  async ([type, properties, says]) => {
    const cloud = await scriptedCloud()
    cloud.on('GET /neutron/v2.0/extensions', { body: { extensions: [] } })
    const stack = new Harness({ cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack') })
    onTestFinished(() => stack.stop())
    const resources = { first: { type: 'OS::Neutron::Net' }, lacking: { type, properties, depends_on: 'first' } }
    const { readiness } = await stack.apply({ resources })
    expect(readiness).toMatchObject({
      reason: 'Invalid',
      message: expect.stringMatching(`resources.lacking: .*${says}`),
    })
    expect(cloud.seen('POST /neutron/v2.0/networks')).toEqual([])
  },
)
