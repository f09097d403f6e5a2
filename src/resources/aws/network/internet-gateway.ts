import type { PeerResource } from '../../../engine/resource/context.ts'
import { string } from '../../../engine/resource/schema.ts'
import { localType, objectType } from '../../common/define.ts'
import { plainTerms, type HookContext } from '../../common/hook-context.ts'
import { NO_EQUIVALENT, pairs } from '../common/common-properties.ts'
import { externalNetwork } from '../common/external-network.ts'
import { gatewayOf, setGateway } from '../../clients/neutron/external-network.ts'
import { removeGateway } from '../../neutron/common/delete.ts'
import { resourceName } from '../../common/resource-name.ts'

export const ROUTE_TABLE = 'AWS::EC2::RouteTable'
export const ATTACHMENT = 'AWS::EC2::VPCGatewayAttachment'

/** The stack's resources of one type that belong to a VPC. */
export function inVpc(context: HookContext, type: string, vpc: string): PeerResource[] {
  return context.peersOfType(type).filter(({ terms }) => plainTerms(terms).VpcId === vpc)
}

async function setGateways(context: HookContext, vpc: string, network: string): Promise<void> {
  await Promise.all(inVpc(context, ROUTE_TABLE, vpc).map(({ id }) => setGateway(context, id, network)))
}

export const internetGateway = localType({
  name: 'AWS::EC2::InternetGateway',
  summary: "Stands for the cloud's external network. It has no object of its own.",
  properties: { Tags: pairs('Have no effect, as in Heat: there is no object to carry them.') },
  attributes: {},
  physicalId: ({ physicalName }) => physicalName,
  attribute: () => null,
})

export const vpcGatewayAttachment = objectType({
  name: ATTACHMENT,
  summary: "Gives the route tables of a VPC a gateway on the cloud's only external network.",
  link: true,
  holdsData: false,
  properties: {
    VpcId: string('The VPC.').resolves('neutron.network').required(),
    InternetGatewayId: string('The internet gateway. All stand for the same network.'),
    VpnGatewayId: string('A VPN gateway.').unsupported(NO_EQUIVALENT),
  },
  attributes: {},
  implicitDependencies: ({ properties }, siblings) =>
    siblings.ofType(ROUTE_TABLE).filter((table) => table.properties.get('VpcId') === properties.get('VpcId')),
  create: ({ physicalName }) => Promise.resolve(physicalName),
  completeCreate: async (context) => setGateways(context, context.properties.VpcId, await externalNetwork(context)),
  async delete(context) {
    const { VpcId: vpc } = context.properties
    const others = inVpc(context, ATTACHMENT, vpc).filter(({ id }) => id !== context.id)
    if (others.length > 0) return
    await Promise.all(inVpc(context, ROUTE_TABLE, vpc).map(({ id }) => removeGateway(context, id)))
  },
  reference: resourceName,
  read: () => Promise.resolve(new Map()),
  async check(context) {
    const tables = inVpc(context, ROUTE_TABLE, context.properties.VpcId)
    const gateways = await Promise.all(tables.map(({ id }) => gatewayOf(context, id)))
    return { kind: gateways.includes('') ? 'missing' : 'ok' }
  },
})
