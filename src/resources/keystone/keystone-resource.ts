import type { ChangeMethod } from '../../engine/resource/resource-type.ts'
import { boolean, reference, type Schema, string } from '../../engine/resource/schema.ts'
import type { Query } from '../../openstack/client/paging.ts'
import type { Api } from '../cloud/cloud.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { inDescription } from '../rest/marking.ts'
import type { HookContext } from '../common/hook-context.ts'
import { type DeleteBlocker, blockedBy } from '../rest/delete.ts'
import { plainProperties } from '../rest/request-body.ts'
import { idOf, textOf } from '../common/response.ts'
import { dropEmpty, shortName } from '../rest/unique-name.ts'

export const name = string('Defaults to a name made from the stack and the resource.').updatable()
export const description = string('Free text.').updatable()
export const enabled = boolean('Whether it can be used.').default(true).updatable()
export const homeDomain = reference('keystone.domain', 'The domain that it belongs to, for good.')
  .sentAs('domain_id')
  .default('default')
  .updatable()

export function keystone(context: HookContext): Api {
  return context.cloud.api('identity', context)
}

/** Keystone keeps fields that it does not know, so even an endpoint can carry a description. */
export function keystoneObject<S extends Schema>(
  type: Omit<RestDeclaration<S>, 'service' | 'collection'>,
): RestDeclaration<S> {
  return {
    service: 'identity',
    collection: `${type.item}s`,
    updateWith: 'patch',
    marking: {
      // A region's and a role's cannot be set to null.
      ...inDescription({ nullable: !['region', 'role'].includes(type.item) }),
      query: (wanted) => ({ name: textOf(wanted.name) || undefined, domain_id: textOf(wanted.domain_id) || undefined }),
    },
    translate: dropEmpty('name', 'id'),
    body: (fields, properties) =>
      fields.name && !plainProperties(properties).name ? { ...fields, name: shortName(textOf(fields.name)) } : fields,
    ...type,
  }
}

type InDomain = { readonly domain: string }

export function staysInDomain({ before, after }: { before: InDomain; after: InDomain }): ChangeMethod | undefined {
  if (before.domain === after.domain) return undefined
  const message = 'Keystone cannot move it to another domain. Rename the resource to get a new one there.'
  return { action: 'refuse', because: ['domain'], message }
}

/** The objects of one kind, such as `user`, that a filter finds. */
export async function listBlockers(context: HookContext, type: string, query: Query): Promise<DeleteBlocker[]> {
  const found = await keystone(context).list([`${type}s`], `${type}s`, { query })
  return found.map((each) => blockedBy(context, { type, id: idOf(each) }))
}
