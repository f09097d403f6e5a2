import { boolean, list, reference, string } from '../../../engine/resource/schema.ts'
import { followPath } from '../../../hot/functions/select-path.ts'
import { objectType } from '../../common/define.ts'
import { fixedIpExclusive } from '../../common/addresses.ts'
import { port } from '../../neutron/port.ts'
import { plainTerms } from '../../common/hook-context.ts'
import { textOf } from '../../common/response.ts'
import { asNeutronTags, neutronTags, NO_EQUIVALENT, asStrings } from '../common/common-properties.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { networkOfSubnet } from './vpc.ts'

const properties = {
  SubnetId: reference('neutron.subnet', 'The subnet.').required(),
  PrivateIpAddress: string('Its address. By default, Neutron picks one.'),
  GroupSet: list("Names or ids of its security groups. By default, the project's `default` group.").updatable(),
  Description: string('What it is for.'),
  Tags: neutronTags,
  SourceDestCheck: boolean('Anti-spoofing.').unsupported(NO_EQUIVALENT),
}

export const networkInterface = objectType({
  name: 'AWS::EC2::NetworkInterface',
  summary: 'A Neutron port.',
  properties,
  attributes: { PrivateIpAddress: 'Its address.' },
  ...aliasType<typeof properties>(port, {
    async facts(context) {
      const { SubnetId, GroupSet } = context.properties
      const groups = GroupSet && asStrings(GroupSet).map((name) => context.lookup('neutron.security_group', name))
      const [network, ...ids] = await Promise.all([networkOfSubnet(context, SubnetId), ...(groups ?? [])])
      return { network, groups: groups && ids }
    },
    toNative: ({ SubnetId, PrivateIpAddress, Description, Tags }, { network, groups }) => ({
      network,
      fixed_ips: [{ subnet: SubnetId, ip_address: PrivateIpAddress || undefined }],
      security_groups: groups,
      tags: asNeutronTags(Tags),
      value_specs: { description: Description || undefined },
    }),
    origins: {
      security_groups: ['GroupSet'],
      fixed_ips: ['PrivateIpAddress', 'SubnetId'],
      tags: ['Tags'],
      value_specs: ['Description'],
    },
  }),
  /** The network of a subnet from outside the stack is not known here, and a port releases addresses by network. */
  exclusives({ SubnetId, PrivateIpAddress }, peer) {
    if (!PrivateIpAddress) return []
    const subnet = plainTerms(peer(SubnetId)?.terms ?? new Map())
    const network = textOf(subnet.VpcId ?? subnet.network)
    return [{ ...fixedIpExclusive(network || SubnetId, PrivateIpAddress), releasable: network !== '' }]
  },
  attribute: (_context, _name, shown) => followPath(shown, ['fixed_ips', 0n, 'ip_address']),
})
