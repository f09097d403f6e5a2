import { Failure } from '../../engine/model/failure.ts'
import { list, reference } from '../../engine/resource/schema.ts'
import { neutron } from '../clients/neutron/api.ts'
import type { HookContext } from '../common/hook-context.ts'
import { idOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { withUniqueName } from '../rest/unique-name.ts'
import {
  description,
  enabled,
  homeDomain,
  keystone,
  keystoneObject,
  listBlockers,
  name,
  staysInDomain,
} from './keystone-resource.ts'

export const domain = restResource(
  'OS::Keystone::Domain',
  withUniqueName(
    keystoneObject({
      summary: 'A namespace for projects, users and groups. For administrators.',
      item: 'domain',
      holdsData: false,
      properties: { name, description, enabled },
      attributes: {},

      /** Keystone would delete all that is in it. */
      async cascadeBlockers(context) {
        if (!(await keystone(context).read('domains', context.id))) return []
        const kinds = ['project', 'user', 'group', 'role']
        return (await Promise.all(kinds.map((kind) => listBlockers(context, kind, { domain_id: context.id })))).flat()
      },
      /** Keystone deletes only a disabled domain. */
      async beforeDelete(context) {
        const live = await keystone(context).read('domains', context.id)
        if (live?.enabled) await keystone(context).patch(['domains', context.id], { domain: { enabled: false } })
      },
    }),
  ),
)

/** Neutron makes this group by itself, and never removes it. */
async function deleteDefaultGroup(context: HookContext): Promise<void> {
  const query = { project_id: context.id, name: 'default', fields: 'id' }
  try {
    for (const group of await neutron(context).list(['security-groups'], 'security_groups', { query })) {
      await neutron(context).delete(['security-groups', idOf(group)])
    }
  } catch (error) {
    // The cloud may have no Neutron, the user no rights there, or a port may still use the group.
    if (!(error instanceof Failure) || error.category === 'Transport') throw error
  }
}

export const project = restResource(
  'OS::Keystone::Project',
  withUniqueName(
    keystoneObject({
      summary: 'What owns resources and has a quota. For administrators.',
      item: 'project',
      holdsData: false,
      properties: {
        name,
        domain: homeDomain,
        description: description.default(''),
        enabled,
        parent: reference('keystone.project', 'The project that it is under.').sentAs('parent_id'),
        tags: list('Its tags.').default([]).updatable(),
      },
      attributes: {
        domain_id: 'The id of its domain.',
        enabled: 'Whether it can be used.',
        is_domain: 'Whether it acts as a domain.',
        name: 'Its name.',
        parent_id: 'The id of its parent, or else of its domain.',
      },
      classify: staysInDomain,
      cascadeBlockers: (context) => listBlockers(context, 'project', { parent_id: context.id }),
      beforeDelete: deleteDefaultGroup,
    }),
  ),
)
