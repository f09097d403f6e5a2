import { expect } from 'vitest'
import { objectsIn } from '../../../../src/openstack/http/fields.ts'
import type { Cloud } from '../../../../src/resources/cloud/cloud.ts'
import { textOf } from '../../../../src/resources/common/response.ts'
import { api } from '../../../../testbed/cloud/cloud.ts'
import type { Row } from '../row.ts'

const ref = (name: string) => ({ get_resource: name })
const shared = (name: string) => ({ get_param: name })
const Tags = [{ Key: 'team', Value: 'shop' }]
const machine = { ImageId: 'cirros', InstanceType: 'm1.tiny' }
const onPrivate = { type: 'AWS::EC2::Instance', properties: { ...machine, SubnetId: 'private-subnet' } }
const NO_OBJECT = { adoption: 'It has no object.', gone: 'It has no object.' }

const vpc = { type: 'AWS::EC2::VPC', properties: { CidrBlock: '10.77.0.0/16' } }
const subnet = { type: 'AWS::EC2::Subnet', properties: { VpcId: ref('vpc'), CidrBlock: '10.77.1.0/24' } }
const table = { type: 'AWS::EC2::RouteTable', properties: { VpcId: ref('vpc') } }
const launch = { type: 'AWS::AutoScaling::LaunchConfiguration', properties: machine }
const base = {
  first: onPrivate,
  second: onPrivate,
  firewall: { type: 'AWS::EC2::SecurityGroup', properties: { GroupDescription: 'Shared' } },
}
const emptyGroup = {
  type: 'AWS::AutoScaling::AutoScalingGroup',
  properties: { AvailabilityZones: [], LaunchConfigurationName: ref('launch'), MinSize: 0, MaxSize: 1 },
}
const balancer = { AvailabilityZones: [], Listeners: [{ LoadBalancerPort: 80, InstancePort: 8080, Protocol: 'HTTP' }] }

async function list(cloud: Cloud, collection: string, query: Record<string, string>) {
  return api(cloud, 'network').list([collection], collection, { query })
}
const routersOn = async (cloud: Cloud, id: string) =>
  (await list(cloud, 'ports', { fixed_ips: `subnet_id=${id}`, device_owner: 'network:router_interface' })).map(
    (port) => port.device_id,
  )
const deviceOf = async (cloud: Cloud, id: string) => {
  const [address] = await list(cloud, 'floatingips', { id })
  return address?.port_id && (await list(cloud, 'ports', { id: textOf(address.port_id) }))[0]?.device_id
}
async function poolOf(cloud: Cloud, id: string) {
  const octavia = api(cloud, 'load-balancer')
  const [pool] = await octavia.list(['lbaas', 'pools'], 'pools', { query: { loadbalancer_id: id } })
  const members = await octavia.list(['lbaas', 'pools', textOf(pool?.id), 'members'], 'members')
  return { monitor: textOf(pool?.healthmonitor_id), members }
}

export const rows: Row[] = [
  {
    type: 'AWS::EC2::VPC',
    properties: { ...vpc.properties, Tags },
    replace: { CidrBlock: '10.78.0.0/16' },
    attributes: { show: { tags: expect.arrayContaining(['team=shop', 'CidrBlock=10.77.0.0/16']) } },
    async check(cloud, { subject }, stage) {
      const [network] = await list(cloud, 'networks', { id: subject! })
      if (stage !== 'deleted') expect(await list(cloud, 'routers', { name: textOf(network?.name) })).toHaveLength(1)
    },
  },
  {
    type: 'AWS::EC2::Subnet',
    around: { vpc },
    properties: { ...subnet.properties, AvailabilityZone: 'nova' },
    replace: { CidrBlock: '10.77.1.0/25' },
    attributes: { AvailabilityZone: 'nova' },
    check: async (cloud, { subject }, stage) =>
      expect(await routersOn(cloud, subject!)).toHaveLength(stage === 'deleted' ? 0 : 1),
  },
  { type: 'AWS::EC2::RouteTable', around: { vpc }, properties: table.properties, replace: { Tags } },
  {
    type: 'AWS::EC2::SubnetRouteTableAssociation',
    around: { vpc, subnet, table, other: table },
    properties: { RouteTableId: ref('table'), SubnetId: ref('subnet') },
    replace: { RouteTableId: ref('other') },
    async check(cloud, ids, stage) {
      const routers = { created: [ids.table], updated: [], replaced: [ids.other], deleted: [] }
      expect(await routersOn(cloud, ids.subnet!)).toEqual(routers[stage])
    },
  },
  { type: 'AWS::EC2::InternetGateway', properties: {}, replace: { Tags } },
  {
    type: 'AWS::EC2::VPCGatewayAttachment',
    around: {
      vpc,
      table,
      gateway: { type: 'AWS::EC2::InternetGateway' },
      other: { type: 'AWS::EC2::InternetGateway' },
    },
    properties: { VpcId: ref('vpc'), InternetGatewayId: ref('gateway') },
    replace: { InternetGatewayId: ref('other') },
    without: NO_OBJECT,
    async check(cloud, ids, stage) {
      const routers = await list(cloud, 'routers', { id: ids.table! })
      expect(routers.filter((router) => router.external_gateway_info)).toHaveLength(stage === 'deleted' ? 0 : 1)
    },
  },
  {
    type: 'AWS::EC2::NetworkInterface',
    base,
    around: { vpc, subnet },
    properties: { SubnetId: ref('subnet'), PrivateIpAddress: '10.77.1.9', Description: 'Front', Tags },
    update: { GroupSet: [shared('firewall')] },
    replace: { Description: 'Back' },
    attributes: { PrivateIpAddress: '10.77.1.9', show: { description: 'Front' } },
    updated: ({ firewall }) => ({ show: { security_groups: [firewall] } }),
  },
  {
    type: 'AWS::EC2::SecurityGroup',
    around: { peer: base.firewall },
    properties: {
      GroupDescription: 'Web',
      SecurityGroupIngress: [
        { IpProtocol: 'tcp', FromPort: '80', ToPort: 80, CidrIp: '10.0.0.0/8' },
        { IpProtocol: 'icmp', FromPort: '-1', ToPort: '-1', SourceSecurityGroupName: ref('peer') },
      ],
    },
    update: { SecurityGroupIngress: undefined, SecurityGroupEgress: [{ IpProtocol: '-1', CidrIp: '10.1.0.0/16' }] },
    replace: { GroupDescription: 'Other' },
    attributes: ({ peer }) => ({
      show: {
        security_group_rules: expect.arrayContaining([
          expect.objectContaining({ port_range_min: 80, remote_ip_prefix: '10.0.0.0/8' }),
          expect.objectContaining({ protocol: 'icmp', port_range_min: null, remote_group_id: peer }),
        ]),
      },
    }),
    updated: {
      show: { security_group_rules: [{ direction: 'egress', protocol: null, remote_ip_prefix: '10.1.0.0/16' }] },
    },
  },
  {
    type: 'AWS::EC2::EIP',
    base,
    properties: { InstanceId: shared('first') },
    update: { InstanceId: undefined },
    replace: { Domain: 'vpc' },
    attributes: ({ subject }) => ({ AllocationId: subject }),
    check: async (cloud, ids, stage) =>
      expect((await deviceOf(cloud, ids.subject!)) ?? null).toBe(stage === 'created' ? ids.first : null),
  },
  {
    type: 'AWS::EC2::EIPAssociation',
    around: {
      vpc,
      subnet,
      address: { type: 'AWS::EC2::EIP' },
      port: { type: 'AWS::EC2::NetworkInterface', properties: { SubnetId: ref('subnet') } },
      server: { ...onPrivate, properties: { ...machine, SubnetId: ref('subnet') } },
    },
    properties: { AllocationId: { get_attr: ['address', 'AllocationId'] }, NetworkInterfaceId: ref('port') },
    update: { AllocationId: undefined, NetworkInterfaceId: undefined, EIP: ref('address'), InstanceId: ref('server') },
    async check(cloud, ids, stage) {
      if (stage === 'created')
        expect((await list(cloud, 'floatingips', { id: ids.address! }))[0]?.port_id).toBe(ids.port)
      if (stage === 'updated') expect(await deviceOf(cloud, ids.address!)).toBe(ids.server)
    },
  },
  {
    type: 'AWS::EC2::Instance',
    base,
    around: {
      disk: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    },
    properties: {
      ...onPrivate.properties,
      SecurityGroups: [shared('firewall')],
      UserData: '#!/bin/sh\ntrue\n',
      Volumes: [{ Device: '/dev/vdb', VolumeId: ref('disk') }],
      Tags,
    },
    update: { InstanceType: 'm1.small', Tags: [{ Key: 'team', Value: 'till' }] },
    replace: { UserData: '#!/bin/sh\nfalse\n' },
    attributes: {
      PrivateIp: expect.stringMatching(/^10\.0\./),
      AvailabilityZone: 'nova',
      show: { metadata: { team: 'shop' } },
    },
    updated: { show: { metadata: { team: 'till' }, flavor: { original_name: 'm1.small' } } },
    async check(cloud, ids, stage) {
      if (stage === 'deleted') return
      expect(await api(cloud, 'volume').read('volumes', ids.disk!)).toMatchObject({
        attachments: [{ server_id: ids.subject }],
      })
    },
  },
  {
    type: 'AWS::EC2::Volume',
    properties: { AvailabilityZone: 'nova', Size: 1, Tags },
    attributes: { show: { size: 1, metadata: { team: 'shop' } } },
  },
  {
    type: 'AWS::EC2::VolumeAttachment',
    base,
    around: { disk: { type: 'AWS::EC2::Volume', properties: { AvailabilityZone: 'nova', Size: 1 } } },
    properties: { InstanceId: shared('second'), VolumeId: ref('disk'), Device: '/dev/vdb' },
    attributes: ({ second }) => ({ show: { serverId: second } }),
  },
  {
    type: 'AWS::AutoScaling::LaunchConfiguration',
    base,
    properties: { InstanceId: shared('first') },
    replace: { InstanceType: 'm1.small' },
    attributes: { show: { InstanceType: 'm1.tiny', SecurityGroups: ['default'] } },
    without: NO_OBJECT,
  },
  {
    type: 'AWS::AutoScaling::AutoScalingGroup',
    title: 'serves a load balancer',
    around: {
      launch,
      other: { ...launch, properties: { ...machine, UserData: 'new' } },
      front: {
        type: 'AWS::ElasticLoadBalancing::LoadBalancer',
        properties: { ...balancer, Subnets: ['private-subnet'] },
      },
    },
    properties: {
      ...emptyGroup.properties,
      MinSize: 1,
      VPCZoneIdentifier: ['private-subnet'],
      LoadBalancerNames: [ref('front')],
    },
    update: { MaxSize: 2, DesiredCapacity: 2, LaunchConfigurationName: ref('other') },
    replace: { DesiredCapacity: 1, Tags },
    attributes: { InstanceList: expect.stringMatching(/^10\.0\.[\d.]+$/) },
    updated: { InstanceList: expect.stringMatching(/^10\.0\.[\d.]+,10\.0\.[\d.]+$/) },
    async check(cloud, ids, stage) {
      if (stage !== 'deleted')
        expect((await poolOf(cloud, ids.front!)).members).toHaveLength(stage === 'updated' ? 2 : 1)
    },
  },
  {
    type: 'AWS::AutoScaling::AutoScalingGroup',
    title: 'copies an instance',
    base,
    properties: {
      AvailabilityZones: [],
      InstanceId: shared('first'),
      MinSize: 1,
      MaxSize: 1,
      VPCZoneIdentifier: ['private-subnet'],
    },
    attributes: { InstanceList: expect.stringMatching(/^10\.0\.[\d.]+$/) },
    without: { gone: 'Its launch configuration has no object.' },
  },
  {
    type: 'OS::Heat::InstanceGroup',
    cloud: 'admin',
    around: { launch },
    properties: { AvailabilityZones: ['nova'], LaunchConfigurationName: ref('launch'), Size: 1 },
    update: { Size: 0 },
    replace: { Tags },
    attributes: { InstanceList: expect.stringMatching(/^[\d.]+$/) },
    updated: { InstanceList: null },
  },
  {
    type: 'AWS::AutoScaling::ScalingPolicy',
    around: { launch, first: emptyGroup, second: emptyGroup },
    properties: { AutoScalingGroupName: ref('first'), AdjustmentType: 'ChangeInCapacity', ScalingAdjustment: 1 },
    update: { Cooldown: 60 },
    replace: { AutoScalingGroupName: ref('second') },
    attributes: { AlarmUrl: expect.stringMatching(/^https:\/\/signals.example\/\w+/) },
  },
  {
    type: 'AWS::ElasticLoadBalancing::LoadBalancer',
    base,
    properties: {
      ...balancer,
      Instances: [shared('first')],
      HealthCheck: { Target: 'HTTP:8081/ping', Interval: 9, Timeout: 3, HealthyThreshold: 2, UnhealthyThreshold: 5 },
    },
    update: { Instances: [shared('second')], SecurityGroups: [shared('firewall')] },
    replace: { HealthCheck: undefined },
    attributes: { DNSName: expect.stringMatching(/^10\.0\./), CanonicalHostedZoneName: '' },
    async check(cloud, ids, stage) {
      if (stage === 'deleted' || stage === 'replaced') return
      const pool = await poolOf(cloud, ids.subject!)
      const [port] = await list(cloud, 'ports', { device_id: (stage === 'created' ? ids.first : ids.second)! })
      expect(pool.members).toMatchObject([
        { address: objectsIn(port?.fixed_ips)[0]?.ip_address, protocol_port: 8080, monitor_port: 8081 },
      ])
      const monitor = await api(cloud, 'load-balancer').read('lbaas/healthmonitors', pool.monitor)
      expect(monitor).toMatchObject({ type: 'HTTP', url_path: '/ping', delay: 9, max_retries: 2, max_retries_down: 5 })
      expect(monitor?.expected_codes).toBe('200-399')
      const query = { load_balancer_id: ids.subject! }
      expect(await api(cloud, 'load-balancer').list(['lbaas', 'listeners'], 'listeners', { query })).toMatchObject([
        { insert_headers: { 'X-Forwarded-For': 'true' } },
      ])
    },
  },
  {
    type: 'AWS::S3::Bucket',
    properties: { AccessControl: 'PublicReadWrite', WebsiteConfiguration: { IndexDocument: 'index.html' }, Tags },
    replace: { AccessControl: 'Private' },
    attributes: ({ subject }) => ({
      DomainName: '127.0.0.1',
      WebsiteURL: expect.stringContaining(subject!),
      show: {
        'x-container-read': '.r:*',
        'x-container-meta-s3-tag-team': 'shop',
        'x-container-meta-web-index': 'index.html',
      },
    }),
  },
  {
    type: 'AWS::IAM::User',
    around: { policy: { type: 'OS::Heat::AccessPolicy', properties: { AllowedResources: ['subject'] } } },
    properties: { Policies: [ref('policy')] },
    replace: { Policies: [] },
  },
  {
    type: 'AWS::IAM::AccessKey',
    around: { first: { type: 'AWS::IAM::User' }, second: { type: 'AWS::IAM::User' } },
    properties: { UserName: ref('first') },
    replace: { UserName: ref('second') },
    attributes: { UserName: expect.stringContaining('-first-'), SecretAccessKey: expect.stringMatching(/^\w{32}$/) },
  },
]
