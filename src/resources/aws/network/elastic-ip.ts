import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import { floatingIpAssociation } from '../../neutron/floating-ip/association.ts'
import { floatingIp } from '../../neutron/floating-ip/floating-ip.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { isGiven, problemIf } from '../../common/property-rules.ts'
import { idOf, textOf } from '../../common/response.ts'
import { externalNetwork } from '../common/external-network.ts'
import { gatewayOf, setGateway } from '../../clients/neutron/external-network.ts'
import { addressOfInstance } from '../common/instance-address.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { exactlyOne } from '../common/property-rules.ts'
import { routingDependencies } from './routing.ts'
import { routerOfVpc } from './vpc.ts'

/** Neutron does not choose among a port's IPv4 addresses, so the first is named, as in Heat. */
function targetOn(port: JsonObject): JsonObject {
  const [first, ...more] = objectsIn(port.fixed_ips).filter(({ ip_address }) => textOf(ip_address).includes('.'))
  return { port: idOf(port), ...(more.length > 0 && { fixed: first?.ip_address }) }
}

const addressProperties = {
  InstanceId: reference('nova.server', 'The instance that it points at.').updatable(),
  Domain: string('Every address is a VPC address.').oneOf('vpc').deprecated(),
}

const nativeAddress = aliasType<typeof addressProperties>(floatingIp, {
  async facts(context) {
    const { InstanceId: instance } = context.properties
    const live = context.id === '' ? undefined : await neutron(context).read('floatingips', context.id)
    const network = live?.floating_network_id ?? (await externalNetwork(context))
    return { network, ...(instance && targetOn((await addressOfInstance(context, instance)).port)) }
  },
  toNative: ({ InstanceId }, { network, port, fixed }) => ({
    floating_network: network,
    port_id: port ?? InstanceId,
    fixed_ip_address: fixed,
  }),
  origins: { port_id: ['InstanceId'], fixed_ip_address: ['InstanceId'] },
})

async function addressData(context: ResourceContext<Cloud, typeof addressProperties>): Promise<{ address: string }> {
  const live = objectIn((await neutron(context).get(['floatingips', context.id])).floatingip)
  return { address: textOf(live.floating_ip_address) }
}

export const elasticIp = objectType({
  name: 'AWS::EC2::EIP',
  summary: "A floating IP on the cloud's only external network. `Ref` gives its address.",
  properties: addressProperties,
  attributes: { AllocationId: 'Its id.' },
  implicitDependencies: (self, siblings) =>
    isGiven(self.properties.get('InstanceId')) ? routingDependencies(self, siblings) : [],
  ...nativeAddress,
  async completeCreate(context) {
    await nativeAddress.completeCreate(context)
    await context.save(await addressData(context))
  },
  adopted: async (context) => ({ ...(await nativeAddress.adopted(context)), ...(await addressData(context)) }),
  reference: ({ data, id }) => data.get('address') ?? id,
  attribute: ({ id }) => id,
})

const associationProperties = {
  AllocationId: string('The id of the elastic IP. Give this or `EIP`.').updatable(),
  EIP: string('Its address.').custom('ip_addr').updatable(),
  InstanceId: reference('nova.server', 'The instance to point it at.').updatable(),
  NetworkInterfaceId: string('The port to point it at, in place of the first of the instance.').updatable(),
}
type AssociationContext = ResourceContext<Cloud, typeof associationProperties>

async function addressAndPort(context: AssociationContext): Promise<{ address: JsonObject; port: JsonObject }> {
  const { AllocationId: id, EIP: ip, InstanceId: instance = '', NetworkInterfaceId: chosen } = context.properties
  const api = neutron(context)
  const port = chosen
    ? objectIn((await api.get(['ports', chosen])).port)
    : (await addressOfInstance(context, instance)).port
  if (id) return { address: objectIn((await api.get(['floatingips', id])).floatingip), port }
  const [address] = await api.list(['floatingips'], 'floatingips', { query: { floating_ip_address: ip } })
  if (address) return { address, port }
  throw new Failure('Template', `this project has no floating IP ${ip}`, { property: 'EIP' })
}

/** As in Heat, the router of the port's VPC gets a gateway, and keeps it. */
async function ensureVpcGateway(context: AssociationContext): Promise<void> {
  const { address, port } = await addressAndPort(context)
  const router = await routerOfVpc(context, textOf(port.network_id))
  if (router && (await gatewayOf(context, router)) === '') {
    await setGateway(context, router, textOf(address.floating_network_id))
  }
}

const nativeAssociation = aliasType<typeof associationProperties>(floatingIpAssociation, {
  async facts(context) {
    const { address, port } = await addressAndPort(context)
    return { address: idOf(address), ...targetOn(port) }
  },
  toNative: (given, { address, port, fixed }) => ({
    floatingip_id: address ?? (given.AllocationId || given.EIP),
    port_id: port ?? (given.NetworkInterfaceId || given.InstanceId),
    fixed_ip_address: fixed,
  }),
  origins: {
    floatingip_id: ['AllocationId', 'EIP'],
    port_id: ['NetworkInterfaceId', 'InstanceId'],
    fixed_ip_address: ['NetworkInterfaceId', 'InstanceId'],
  },
})

export const elasticIpAssociation = objectType({
  name: 'AWS::EC2::EIPAssociation',
  summary: 'Points an existing floating IP at an instance or a network interface.',
  properties: associationProperties,
  attributes: {},
  validate: ({ EIP }, terms) => [
    ...exactlyOne(terms, 'AllocationId', 'EIP'),
    ...(isGiven(terms.get('InstanceId'))
      ? []
      : [
          ...problemIf(EIP, 'EIP', 'EIP needs InstanceId'),
          ...problemIf(
            !EIP && !isGiven(terms.get('NetworkInterfaceId')),
            'InstanceId',
            'give InstanceId or NetworkInterfaceId',
          ),
        ]),
  ],
  implicitDependencies: routingDependencies,
  ...nativeAssociation,
  async create(context) {
    await ensureVpcGateway(context)
    return nativeAssociation.create(context)
  },
  async update(context, change) {
    await ensureVpcGateway(context)
    return nativeAssociation.update(context, change)
  },
  reference: ({ physicalName }) => physicalName,
})
