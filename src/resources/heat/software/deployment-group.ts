import { entries } from '../../../engine/resource/coerce.ts'
import type { Expanding, Expansion, Nested } from '../../../engine/resource/expansion.ts'
import type { ResourceType } from '../../../engine/resource/resource-type.ts'
import { map, record, type Schema } from '../../../engine/resource/schema.ts'
import { typed } from '../../../engine/resource/typed-properties.ts'
import { followPath } from '../../../hot/functions/select-path.ts'
import { type Term, UNKNOWN } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { compositeType } from '../../common/define.ts'
import { deploymentProperties } from './deployment-action.ts'
import { STANDARD_OUTPUTS } from './deployment-outcome.ts'
import { inBatches, batchFields, type BatchSchedule } from '../groups/group-batches.ts'
import { byMember, checkMemberLimit } from '../groups/members.ts'
import { softwareDeployment, structuredDeployment, structuredProperties } from './software-deployment.ts'

const { server: _, ...eachDeployment } = deploymentProperties
const properties = {
  servers: map('The ids of the servers, by the names that their deployments get.').required().updatable(),
  ...eachDeployment,
}

const updatePolicy = {
  batch_create: record('Runs the deployments in batches when the group is created.', batchFields),
  rolling_update: record('Runs the deployments in batches when the group changes.', batchFields),
}

function schedule({ previous, facade }: Expanding, names: readonly string[]): BatchSchedule | undefined {
  const { batch_create: first, rolling_update: later } = typed(updatePolicy, entries(facade.updatePolicy) ?? new Map())
  if (!previous?.created) return first && inBatches(names, first)
  return later && inBatches(names.toReversed(), later)
}

function expand(type: string, group: Expanding): Expansion {
  const { parent, definition, identity, terms } = group
  const given = entries(terms.get('servers') ?? UNKNOWN)
  const servers = [...(given ?? new Map<string, Term>([['0', UNKNOWN]]))]
  checkMemberLimit(group, servers.length, 'servers')
  const shared = [...terms].filter(([name]) => name !== 'servers')
  const members = servers.slice(0, group.sample).map(([name, server]) => ({
    name,
    type,
    properties: new Map<string, Term>([...shared, ['server', server]]),
    origin: [],
  }))
  return {
    stack: parent.assemble(definition, members, identity),
    ...schedule(
      group,
      members.map(({ name }) => name),
    ),
    unsampled: servers.length - members.length,
    undecided: !given,
  }
}

/** Any name gives a map of that output by member; the standard ones have plurals. */
function attribute(nested: Nested, name: string, path: readonly Term[]): Term {
  if (nested.expansion.undecided) return UNKNOWN
  const output = STANDARD_OUTPUTS.find((singular) => `${singular}s` === name) ?? name
  return followPath(
    byMember(nested, (member) => nested.attribute(member, output, [])),
    path,
  )
}

function groupOf(member: ResourceType<Cloud>, schema: Schema): ResourceType<Cloud>[] {
  const group = {
    properties: schema,
    updatePolicy,
    attributes: {
      deploy_stdouts: "What each deployment printed, by its name. Any output's name gives such a map too.",
      deploy_stderrs: 'What each printed as errors.',
      deploy_status_codes: 'The exit status of each.',
    },
    expand: (expanding: Expanding): Expansion => expand(member.name, expanding),
    attribute,
  }
  const [current, retired] = [`${member.name}Group`, `${member.name}s`]
  return [
    compositeType({
      ...group,
      name: current,
      synonym: retired,
      summary: `An ${member.name} on each of several servers.`,
    }),
    compositeType({ ...group, name: retired, synonym: current, summary: `The retired name of ${current}.` }),
  ]
}

export const deploymentGroups = [
  ...groupOf(softwareDeployment, properties),
  ...groupOf(structuredDeployment, { ...properties, ...structuredProperties }),
]
