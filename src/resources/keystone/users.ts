import { listOf, reference, string } from '../../engine/resource/schema.ts'
import { members, separately } from '../rest/membership.ts'
import { restResource } from '../rest/rest-resource.ts'
import { withUniqueName } from '../rest/unique-name.ts'
import { byPath, grantsTo, roles, validateRoles } from './grants.ts'
import { description, enabled, homeDomain, keystone, keystoneObject, name, staysInDomain } from './keystone-resource.ts'

const common = { name, domain: homeDomain, description: description.default(''), roles }

export const group = restResource(
  'OS::Keystone::Group',
  withUniqueName(
    keystoneObject({
      summary: 'A set of users who get its roles. For administrators.',
      item: 'group',
      holdsData: false,
      properties: common,
      attributes: {},
      validate: validateRoles,
      classify: staysInDomain,
      separately: {
        roles: separately<typeof common>({
          ...byPath,
          property: 'roles',
          wanted: (given, { id }) => grantsTo(`groups/${id}`, given.roles),
        }),
      },
    }),
  ),
)

const userProperties = {
  ...common,
  enabled,
  email: string('An email address.').updatable(),
  password: string('The password. Taking it out leaves it as it is.').secret().updatable().sentAs(false),
  default_project: reference('keystone.project', 'The project of a login that names none.')
    .sentAs('default_project_id')
    .updatable(),
  groups: listOf('The groups to join.', reference('keystone.group', 'A group.')).updatable().sentAs(false),
}

export const user = restResource(
  'OS::Keystone::User',
  withUniqueName(
    keystoneObject({
      summary: 'Someone who can log in. For administrators.',
      item: 'user',
      holdsData: false,
      properties: userProperties,
      attributes: {
        default_project_id: 'The id of the default project.',
        domain_id: 'The id of the domain.',
        enabled: 'Whether the user can log in.',
        name: 'The name.',
        password_expires_at: { description: 'When the password stops working.', live: true },
      },
      validate: validateRoles,
      classify: staysInDomain,
      separately: {
        // Keystone never shows it, so nothing but the template says when to send it.
        password: {
          async apply(context) {
            const { password } = context.properties
            if (password) await keystone(context).patch(['users', context.id], { user: { password } })
          },
          // Keystone never shows a password.
          isApplied: () => true,
          actual: () => null,
        },
        groups: separately<typeof userProperties>({
          ...byPath,
          property: 'groups',
          wanted: ({ groups = [] }, { id }) =>
            members(groups.filter(Boolean).map((each) => `groups/${each}/users/${id}`)),
        }),
        roles: separately<typeof userProperties>({
          ...byPath,
          property: 'roles',
          wanted: (given, { id }) => grantsTo(`users/${id}`, given.roles),
        }),
      },
    }),
  ),
)

export const role = restResource(
  'OS::Keystone::Role',
  withUniqueName(
    keystoneObject({
      summary: "A name that the services' policies give rights to. For administrators.",
      item: 'role',
      holdsData: false,
      properties: {
        name,
        domain: reference('keystone.domain', 'The domain that it belongs to. By default, it is global.').sentAs(
          'domain_id',
        ),
      },
      attributes: {},
    }),
  ),
)
