import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { listOf, type Properties, record, reference, type Schema } from '../../engine/resource/schema.ts'
import { isDict, isList, type TermDict } from '../../hot/value/value.ts'
import { type Entries, members, membershipResource, type LinkDeclaration } from '../rest/membership.ts'
import type { HookContext } from '../common/hook-context.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { keystone } from './keystone-resource.ts'

const grant = record('A role, on either a project or a domain.', {
  role: reference('keystone.role', 'The role.').required(),
  project: reference('keystone.project', 'The project.'),
  domain: reference('keystone.domain', 'The domain.'),
})
export const roles = listOf('The roles to give. Those that others give are left alone.', grant)
  .updatable()
  .sentAs(false)

/** A grant, like a group membership, is a URL with nothing in it. Its path is its key. */
export const byPath = {
  async current(context: HookContext, keys: readonly string[]): Promise<Entries> {
    const found = await Promise.all(keys.map((key) => keystone(context).head(key.split('/'))))
    return members(keys.filter((_, i) => found[i]))
  },
  async add(context: HookContext, entries: Entries): Promise<void> {
    for (const key of entries.keys()) await keystone(context).raw('PUT', key.split('/'))
  },
  async remove(context: HookContext, keys: readonly string[]): Promise<void> {
    for (const key of keys) await keystone(context).delete(key.split('/'))
  },
}

/** `holder` is such as `users/1234`. */
export function grantsTo(holder: string, given: Properties<{ roles: typeof roles }>['roles'] = []): Entries {
  return members(
    given.map(({ role, project, domain }) => {
      const scope = project ? `projects/${project}` : `domains/${domain}`
      return `${scope}/${holder}/roles/${role}`
    }),
  )
}

export function validateRoles(_: unknown, terms: TermDict): PropertyProblem[] {
  const given = terms.get('roles')
  return (isList(given) ? given : []).flatMap((each, index) => {
    const wrong = isDict(each) && isGiven(each.get('project')) === isGiven(each.get('domain'))
    return problemIf(wrong, 'roles', `Entry ${index} needs either "project" or "domain", and not both.`)
  })
}

const assignment = { ...byPath, property: 'roles', ifExisting: 'leave', validate: validateRoles } satisfies Partial<
  LinkDeclaration<Schema>
>

export const userRoleAssignment = membershipResource('OS::Keystone::UserRoleAssignment', {
  summary: 'Gives roles to a user that exists already.',
  properties: { user: reference('keystone.user', 'The user.').required().updatable(), roles },
  ...assignment,
  wanted: (properties) => grantsTo(`users/${properties.user}`, properties.roles),
})

export const groupRoleAssignment = membershipResource('OS::Keystone::GroupRoleAssignment', {
  summary: 'Gives roles to a group that exists already.',
  properties: { group: reference('keystone.group', 'The group.').required().updatable(), roles },
  ...assignment,
  wanted: (properties) => grantsTo(`groups/${properties.group}`, properties.roles),
})
