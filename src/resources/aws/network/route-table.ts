import type { ResourceContext } from '../../../engine/resource/context.ts'
import { reference, string } from '../../../engine/resource/schema.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import { routerInterface } from '../../neutron/router-interface.ts'
import { router } from '../../neutron/router.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { readData, saveData } from '../../common/resource-data.ts'
import { textOf } from '../../common/response.ts'
import { asNeutronTags, neutronTags } from '../common/common-properties.ts'
import { externalNetwork } from '../common/external-network.ts'
import { gatewayOf, setGateway } from '../../clients/neutron/external-network.ts'
import { ATTACHMENT, inVpc, ROUTE_TABLE } from './internet-gateway.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { resourceName } from '../../common/resource-name.ts'
import { joinRouter, leaveRouter } from './routing.ts'
import { networkOfSubnet, routerOfVpc } from './vpc.ts'

const tableProperties = { VpcId: string('The VPC.').resolves('neutron.network').required(), Tags: neutronTags }

const nativeRouter = aliasType<typeof tableProperties>(router, {
  toNative: ({ Tags }) => ({ tags: asNeutronTags(Tags) }),
  origins: { tags: ['Tags'] },
})

export const routeTable = objectType({
  name: ROUTE_TABLE,
  summary: 'A Neutron router. It has a gateway if its VPC has one.',
  properties: tableProperties,
  attributes: {},
  ...nativeRouter,
  async completeCreate(context) {
    await nativeRouter.completeCreate(context)
    const { VpcId: vpc } = context.properties
    const main = await routerOfVpc(context, vpc)
    const inherited = main ? await gatewayOf(context, main) : ''
    const network = inherited || (inVpc(context, ATTACHMENT, vpc).length > 0 && (await externalNetwork(context)))
    if (network) await setGateway(context, context.id, network)
  },
})

const associationProperties = {
  RouteTableId: string('The route table.').resolves('neutron.router').required(),
  SubnetId: reference('neutron.subnet', 'The subnet.').required(),
}

const nativeInterface = aliasType<typeof associationProperties>(routerInterface, {
  toNative: ({ RouteTableId, SubnetId }) => ({ router: RouteTableId, subnet: SubnetId }),
  origins: {},
})

/** The router that the subnet was taken from. */
const FORMER_ROUTER = 'former'

type AssociationContext = ResourceContext<Cloud, typeof associationProperties>

async function vpcRouter(context: AssociationContext): Promise<string | undefined> {
  return routerOfVpc(context, await networkOfSubnet(context, context.properties.SubnetId))
}

async function leaveVpcRouter(context: AssociationContext): Promise<void> {
  const main = await vpcRouter(context)
  if (!main) return
  await saveData(context, FORMER_ROUTER, main)
  await leaveRouter(context, main, context.properties.SubnetId)
}

export const subnetRouteTableAssociation = objectType({
  name: 'AWS::EC2::SubnetRouteTableAssociation',
  summary: "Moves a subnet from its VPC's router to a route table, and back when it is deleted.",
  properties: associationProperties,
  attributes: {},
  ...nativeInterface,
  reference: resourceName,
  async adopted(context) {
    // An external one has no properties.
    const main = context.terms.size > 0 && (await vpcRouter(context))
    return { ...(await nativeInterface.adopted(context)), ...(main && { [FORMER_ROUTER]: main }) }
  },
  async create(context) {
    await leaveVpcRouter(context)
    return nativeInterface.create(context)
  },
  async cleanUp(context) {
    const [main, api] = [textOf(readData(context, FORMER_ROUTER)), neutron(context)]
    const { SubnetId: subnet } = context.properties
    if (main === '' || !(await api.read('routers', main))) return
    const gateway = textOf((await api.read('subnets', subnet))?.gateway_ip)
    if (gateway === '') return
    const query = { fixed_ips: [`subnet_id=${subnet}`, `ip_address=${gateway}`], fields: 'id' }
    // A successor may have the subnet by now.
    if ((await api.list(['ports'], 'ports', { query })).length === 0) await joinRouter(context, main, subnet)
  },
})
