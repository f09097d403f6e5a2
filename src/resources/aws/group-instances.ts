import { entries, items } from '../../engine/resource/coerce.ts'
import type { Expanding, Expansion, Nested } from '../../engine/resource/expansion.ts'
import type { Sibling, Siblings } from '../../engine/resource/resource-type.ts'
import { integer, list, type Properties, record, string } from '../../engine/resource/schema.ts'
import { typed } from '../../engine/resource/typed-properties.ts'
import type { Member } from '../../hot/core/definition.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { str } from '../../hot/value/python.ts'
import { derive, isList, reveal, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import type { RollingPolicy } from '../heat/groups/group-batches.ts'
import { expandScalingGroup, scaledMembers } from '../heat/scaling/scaling-group.ts'
import type { Sizing } from '../heat/scaling/member-list.ts'
import { pairs } from './common/common-properties.ts'
import { COPIED, launchConfiguration, launchProperties } from './launch-configuration.ts'
import { LOAD_BALANCER, poolsOf } from './load-balancer/pools.ts'

const SOURCE = 'LaunchConfigurationName'
/** The member that reads the server which a group's `InstanceId` names. */
const SOURCE_SERVER_MEMBER = 'LaunchConfiguration'
/** An alias of AWS::EC2::Instance. A template that is reached through an alias need not have all of the type's outputs. */
const MEMBER_TYPE = 'OS::Heat::ScaledResource'
const LONGEST_PAUSE = 3600

export const groupProperties = {
  AvailabilityZones: list('Has no effect, as in Heat: Nova chooses the zones.').required(),
  LaunchConfigurationName: string('A reference to the launch configuration of the instances.').updatable(),
  LoadBalancerNames: list("The names of this template's load balancers that the instances serve."),
  Tags: pairs("Become the instances' metadata, beside keys that name the group."),
}

const rollingUpdateFields = {
  MinInstancesInService: integer(
    'How many instances stay untouched. New ones are added to allow it, and replace the oldest.',
  ).default(0),
  MaxBatchSize: integer('The most instances in one batch.').default(1),
  PauseTime: string('The wait between batches, such as `PT1M30S`. At most an hour.').default('PT0S'),
}
export const rollingUpdate = record(
  'Brings a new launch configuration to the existing instances, oldest first.',
  rollingUpdateFields,
)

export const groupAttributes = { InstanceList: "The instances' addresses, separated by commas." }

function rollingPolicyOf({ facade, definition }: Expanding, name: string): RollingPolicy | undefined {
  const policy: Properties<typeof rollingUpdateFields> | undefined = typed(
    { [name]: rollingUpdate },
    entries(facade.updatePolicy) ?? new Map(),
  )[name]
  if (!policy) return undefined
  const parts = /^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?$/.exec(policy.PauseTime)
  const pause = parts?.slice(1).reduce((seconds, part) => seconds * 60 + Number(part || 0), 0)
  if (pause === undefined || pause > LONGEST_PAUSE) {
    const place = definition.updatePolicy.locate([name, 'PauseTime'])
    throw TemplateError.at(place, 'PauseTime must be a duration of at most an hour, written like PT1M30S')
  }
  if (policy.MaxBatchSize < 1) {
    throw TemplateError.at(definition.updatePolicy.locate([name, 'MaxBatchSize']), 'MaxBatchSize must be at least 1')
  }
  return { min_in_service: policy.MinInstancesInService, max_batch_size: policy.MaxBatchSize, pause_time: pause }
}

/** Alarms pick a group's instances by these keys. Any `metering.` key of the user's replaces the first. */
function tagsOf({ terms, identity }: Expanding, labels: readonly string[]): Term {
  const given = items(terms.get('Tags') ?? [])
  if (!given) return UNKNOWN
  const metered = given.some((tag) => str(reveal(entries(tag)?.get('Key') ?? '')).startsWith('metering.'))
  const keys = [...(metered ? [] : ['metering.groupname']), ...labels]
  return [...given, ...keys.map((key) => new Map<string, Term>(Object.entries({ Key: key, Value: identity.id })))]
}

function launchedFrom(group: Expanding): { properties: TermDict | undefined; metadata: Term } {
  const { terms, definition } = group
  if (terms.get('InstanceId')) {
    const copied = COPIED.map((name) => [name, fromPlain({ get_attr: [SOURCE_SERVER_MEMBER, 'show', name] })] as const)
    return { properties: new Map(copied), metadata: null }
  }
  const name = terms.get(SOURCE) ?? UNKNOWN
  if (name === UNKNOWN) return { properties: undefined, metadata: null }
  const peer = group.peer?.(str(reveal(name)))
  if (peer?.type === launchConfiguration.name) return { properties: launchProperties(peer), metadata: peer.metadata }
  const message = `${SOURCE} must be a reference to an ${launchConfiguration.name} of this stack, not just a name`
  throw TemplateError.at(definition.properties.locate([SOURCE]), message)
}

function memberDefinitionOf(group: Expanding, labels: readonly string[]): Term {
  const { properties, metadata } = launchedFrom(group)
  const subnets = items(group.terms.get('VPCZoneIdentifier') ?? [])
  if (!properties || !subnets) return UNKNOWN
  const all = new Map(properties).set('Tags', tagsOf(group, labels))
  if (subnets[0] !== undefined) all.set('SubnetId', subnets[0])
  return new Map<string, Term>(Object.entries({ properties: all, metadata }))
}

function servedPools(group: Expanding): { key: string; member: object }[] {
  const { terms, parent, definition } = group
  const names = (items(terms.get('LoadBalancerNames') ?? []) ?? []).filter((name) => name !== UNKNOWN)
  return [...new Set(names.map((name) => str(reveal(name))))].flatMap((name) => {
    if (parent.resources.get(name)?.implementation.name !== LOAD_BALANCER) {
      const place = definition.properties.locate(['LoadBalancerNames'])
      throw TemplateError.at(place, `this template has no ${LOAD_BALANCER} called "${name}"`)
    }
    const peer = group.sibling?.(name)
    return (peer ? poolsOf(peer) : []).map(({ listenerPort, member }) => ({ key: `${name}-${listenerPort}`, member }))
  })
}

/** What tells an InstanceGroup from an AutoScalingGroup. */
export interface GroupKind {
  readonly sizing: Sizing
  readonly sizedBy: readonly string[]
  readonly policy: string
  /** Further metadata keys whose value is the group's id. */
  readonly labels: readonly string[]
}

export function expandInstances(group: Expanding, { sizing, sizedBy, policy, labels }: GroupKind): Expansion {
  const pools = servedPools(group)
  const sourceServer = group.terms.get('InstanceId')
  const build = (name: string, memberDefinition: Term): Member[] => {
    const parts = entries(memberDefinition)
    const properties = parts?.get('properties') ?? UNKNOWN
    const subnet = reveal(entries(properties)?.get('SubnetId') ?? null) ?? undefined
    const address = { get_attr: [name, 'PrivateIp'] }
    return [
      { name, type: MEMBER_TYPE, properties, metadata: parts?.get('metadata'), origin: [SOURCE] },
      ...pools.map(({ key, member }) => ({
        name: `${name}-${key}`,
        type: 'OS::Octavia::PoolMember',
        properties: fromPlain({ ...member, address, subnet }),
        origin: ['LoadBalancerNames'],
      })),
    ]
  }
  return expandScalingGroup(group, {
    sizing,
    sizedBy,
    memberDefinition: memberDefinitionOf(group, labels),
    source: SOURCE,
    rolling: rollingPolicyOf(group, policy),
    keepsAdded: true,
    build,
    shared: sourceServer
      ? [
          {
            name: SOURCE_SERVER_MEMBER,
            type: launchConfiguration.name,
            properties: new Map([['InstanceId', sourceServer]]),
            origin: [],
          },
        ]
      : [],
  })
}

/** A load balancer that is named without a reference is still needed first. */
export function loadBalancerDependencies({ properties }: Sibling, siblings: Siblings): Sibling[] {
  const names = items(properties.get('LoadBalancerNames') ?? []) ?? []
  return siblings.ofType(LOAD_BALANCER).filter(({ name }) => names.includes(name))
}

export function instanceList(nested: Nested, name: string): Term | undefined {
  if (name !== 'InstanceList') return name === 'show' ? null : undefined
  const addresses = scaledMembers(nested).map((member) => nested.attribute(member, 'PublicIp', []))
  return derive(addresses, (all) => (isList(all) && all.length > 0 ? all.map(str).join(',') : null))
}
