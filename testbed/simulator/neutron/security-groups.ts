import { z } from 'zod'
import { type Actor, parse, refuse } from '../service.ts'
import { type Collection, flag, newRow, ownership, text } from './collection.ts'
import type { SecurityGroup } from '../tables/neutron.ts'
import { securityGroupRules } from './security-group-rules.ts'

const changeable = z.strictObject({ name: text, description: text, stateful: flag }).partial()
const creatable = changeable.extend(ownership)

function addRules(actor: Actor, group: SecurityGroup, fields: object): void {
  for (const ethertype of ['IPv4', 'IPv6']) {
    securityGroupRules.create(actor, {
      security_group_id: group.id,
      project_id: group.project_id,
      ethertype,
      ...fields,
    })
  }
}

function addGroup(actor: Actor, given: z.infer<typeof creatable>): SecurityGroup {
  const group = actor.simulation.neutron.groups.add({ name: '', stateful: true, ...given, ...newRow(actor, given) })
  const defaults = actor.simulation.newer ? actor.simulation.defaultRules : undefined
  if (!defaults) addRules(actor, group, { direction: 'egress' })
  for (const rule of defaults ?? []) {
    const remote = Reflect.get(rule, 'remote_group_id') === 'PARENT' && { remote_group_id: group.id }
    securityGroupRules.create(actor, { ...rule, ...remote, security_group_id: group.id })
  }
  return group
}

export function addDefaultGroup(actor: Actor): void {
  const group = addGroup(actor, { name: 'default', description: 'Default security group' })
  addRules(actor, group, { direction: 'ingress', remote_group_id: group.id })
}

function requireUnused({ simulation }: Actor, { id }: SecurityGroup): void {
  if (simulation.neutron.ports.count('security_groups', id) > 0) {
    refuse(409, `Security Group ${id} in use.`, 'SecurityGroupInUse')
  }
}

export const securityGroups: Collection<SecurityGroup> = {
  item: 'security_group',
  title: 'Security group',
  table: (tables) => tables.groups,
  derived: ({ simulation }, { id }) => ({
    shared: false,
    security_group_rules: simulation.neutron.rules.where('security_group_id', id),
  }),
  create(actor, fields) {
    const given = parse(creatable, fields)
    if (given.name?.toLowerCase() !== 'default') return addGroup(actor, given)
    return refuse(409, 'Default security group already exists.', 'SecurityGroupDefaultAlreadyExists')
  },
  change(actor, group, fields) {
    const given = parse(changeable, fields)
    if (given.stateful === !group.stateful) requireUnused(actor, group)
    return given
  },
  remove(actor, group) {
    const { groups, rules } = actor.simulation.neutron
    requireUnused(actor, group)
    if (group.name === 'default') {
      refuse(409, 'Insufficient rights for removing default security group.', 'SecurityGroupCannotRemoveDefault')
    }
    for (const index of ['security_group_id', 'remote_group_id']) {
      for (const rule of rules.where(index, group.id)) rules.delete(rule)
    }
    groups.delete(group)
  },
}
