import { HEAT_TYPE_NAMES } from './type-names.ts'
import { successorOf } from './retired.ts'

/** Each reason follows the word "because". The first pattern that matches a type's name gives its reason. */
const REASONS: readonly (readonly [names: RegExp, reason: string])[] = [
  [/^OS::Monasca::/, 'OpenStack has retired Monasca. Use an OS::Aodh alarm'],
  [/^OS::Sahara::/, 'OpenStack has retired Sahara'],
  [/^OS::Senlin::/, 'OpenStack has retired Senlin. Use OS::Heat::AutoScalingGroup and OS::Heat::ScalingPolicy'],
  [/^OS::Vitrage::/, 'OpenStack has retired Vitrage'],
  [
    /^OS::Neutron::Firewall(Policy|Rule)?$/,
    'OpenStack removed its API, FWaaS v1, in Stein. Use OS::Neutron::SecurityGroup, or manage FWaaS v2 outside the stack',
  ],
  [
    /^OS::Neutron::NetworkGateway$/,
    "its API belonged to VMware's NSX plug-in, which is no longer part of Neutron. Use OS::Neutron::L2Gateway",
  ],
  [/^OS::Neutron::(LoadBalancer|Pool|PoolMember|HealthMonitor)$/, 'OpenStack has removed its API, LBaaS v1'],
  [/^OS::Magnum::BayModel$/, 'Magnum has removed the API for bay models'],
  [
    /^OS::Neutron::(FlowClassifier|PortChain|PortPair|PortPairGroup)$/,
    'Heat itself marks it as unsupported. Manage service function chains outside the stack',
  ],
]

function reasonFor(name: string): string {
  const reason = REASONS.find(([names]) => names.test(name))?.[1] ?? 'it has not been implemented'
  const successor = successorOf(name)
  return successor ? `${reason}. Use ${successor}.` : `${reason}.`
}

/** For each of Heat's types: why it is refused if no service implements it, and the way forward if there is one. */
export const REASONS_IF_MISSING: ReadonlyMap<string, string> = new Map(
  HEAT_TYPE_NAMES.map((name) => [name, reasonFor(name)]),
)
