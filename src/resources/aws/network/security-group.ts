import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { listOf, type Properties, record, string } from '../../../engine/resource/schema.ts'
import { toInt } from '../../../hot/value/python.ts'
import { objectType } from '../../common/define.ts'
import { securityGroup as neutronGroup } from '../../neutron/security-group/security-group.ts'
import { NO_EQUIVALENT } from '../common/common-properties.ts'
import { aliasType } from '../../alias/alias-type.ts'

const ruleFields = {
  IpProtocol: string('An IP protocol, by name or number; -1 for any.'),
  FromPort: string('The first port, or the ICMP type; -1 for any.'),
  ToPort: string('The last port, or the ICMP code; -1 for any.'),
  CidrIp: string('The IPv4 network at the other end.'),
  SourceSecurityGroupId: string('The group at the other end.').resolves('neutron.security_group'),
  SourceSecurityGroupName: string('The same, by name.').resolves('neutron.security_group'),
  SourceSecurityGroupOwnerId: string('The account of that group.').unsupported(NO_EQUIVALENT),
}
type AwsRule = Properties<typeof ruleFields>
const rule = record('A rule.', ruleFields)

const properties = {
  GroupDescription: string('What the group is for.').required(),
  VpcId: string('Has no effect, as in Heat: a Neutron security group serves every network of its project.'),
  SecurityGroupIngress: listOf('The incoming traffic that passes.', rule).updatable(),
  SecurityGroupEgress: listOf('The outgoing traffic that passes. With no rule, all does.', rule).updatable(),
}

function portOf(text: string | undefined): bigint | undefined {
  const port = text ? toInt(text) : undefined
  return port !== undefined && port >= 0n ? port : undefined
}

function nativeRule(given: AwsRule, direction: string): object {
  const group = given.SourceSecurityGroupId || given.SourceSecurityGroupName
  return {
    direction,
    protocol: given.IpProtocol === '-1' ? undefined : given.IpProtocol,
    port_range_min: portOf(given.FromPort),
    port_range_max: portOf(given.ToPort),
    ...(group ? { remote_mode: 'remote_group_id', remote_group_id: group } : { remote_ip_prefix: given.CidrIp }),
  }
}

function ruleProblems(property: string, rules: readonly AwsRule[] = []): PropertyProblem[] {
  return rules.flatMap(({ FromPort, ToPort, CidrIp, SourceSecurityGroupId, SourceSecurityGroupName }, index) => {
    const ports = [FromPort, ToPort].filter((port) => port !== undefined)
    if (ports.some((port) => toInt(port) === undefined)) {
      return [{ property, message: `${property}[${index}]: FromPort and ToPort must be whole numbers` }]
    }
    // Heat drops the CidrIp of a rule without ports.
    const both = ports.length > 0 && CidrIp && (SourceSecurityGroupId || SourceSecurityGroupName)
    return both ? [{ property, message: `${property}[${index}] has both CidrIp and a source security group` }] : []
  })
}

export const securityGroup = objectType({
  name: 'AWS::EC2::SecurityGroup',
  summary: 'A Neutron security group.',
  properties,
  attributes: {},
  validate: ({ SecurityGroupIngress, SecurityGroupEgress }) => [
    ...ruleProblems('SecurityGroupIngress', SecurityGroupIngress),
    ...ruleProblems('SecurityGroupEgress', SecurityGroupEgress),
  ],
  ...aliasType<typeof properties>(neutronGroup, {
    toNative: ({ GroupDescription, SecurityGroupIngress = [], SecurityGroupEgress = [] }) => ({
      description: GroupDescription,
      rules: [
        ...SecurityGroupIngress.map((given) => nativeRule(given, 'ingress')),
        ...SecurityGroupEgress.map((given) => nativeRule(given, 'egress')),
      ],
    }),
    origins: { description: ['GroupDescription'], rules: ['SecurityGroupIngress', 'SecurityGroupEgress'] },
  }),
})
