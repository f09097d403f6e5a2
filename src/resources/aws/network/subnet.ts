import { string } from '../../../engine/resource/schema.ts'
import { objectType } from '../../common/define.ts'
import { routerInterface } from '../../neutron/router-interface.ts'
import { subnet as neutronSubnet } from '../../neutron/subnet.ts'
import { asNeutronTags, neutronTags } from '../common/common-properties.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { Part } from '../../alias/part.ts'
import { leaveRouter } from './routing.ts'
import { routerOfVpc } from './vpc.ts'

const properties = {
  VpcId: string('The VPC.').resolves('neutron.network').required(),
  CidrBlock: string('Its IPv4 addresses.').required(),
  AvailabilityZone: string('Only given back as an attribute: a Neutron subnet spans all zones.'),
  Tags: neutronTags,
}

const native = aliasType<typeof properties>(neutronSubnet, {
  toNative: ({ VpcId, CidrBlock, Tags }) => ({ network: VpcId, cidr: CidrBlock, tags: asNeutronTags(Tags) }),
  origins: { tags: ['Tags'] },
})

export const subnet = objectType({
  name: 'AWS::EC2::Subnet',
  summary: "A Neutron subnet, joined to its VPC's router.",
  properties,
  attributes: { AvailabilityZone: 'The property of that name.' },
  ...native,
  async completeCreate(context) {
    await native.completeCreate(context)
    const router = await routerOfVpc(context, context.properties.VpcId)
    if (router) await new Part(context, 'interface', routerInterface).create({ router, subnet: context.id })
  },
  async delete(context) {
    await new Part(context, 'interface', routerInterface).remove()
    const router = context.foreign ? await routerOfVpc(context, context.properties.VpcId) : undefined
    if (router) await leaveRouter(context, router, context.id)
    await native.delete(context)
  },
  attribute: ({ terms }) => terms.get('AvailabilityZone') ?? null,
})
