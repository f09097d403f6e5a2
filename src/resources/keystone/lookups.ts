import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { type LookupKind, nameFilter } from '../cloud/lookup-kind.ts'

/** `type` is the last part of the resource type's name, such as `User`. */
function kind(type: string, rest: Partial<LookupKind> = {}): LookupKind {
  const noun = type.toLowerCase()
  const types = [`OS::Keystone::${type}`]
  return {
    noun,
    service: 'identity',
    collection: `${noun}s`,
    types,
    filter: nameFilter,
    anyId: true,
    anyCase: true,
    ...rest,
  }
}

export const lookups: Readonly<Record<string, LookupKind>> = {
  'keystone.user': kind('User', { inDomain: true, inToken: ({ user }) => [objectIn(user)] }),
  'keystone.project': kind('Project', { inDomain: true, inToken: ({ project }) => [objectIn(project)] }),
  'keystone.role': kind('Role', { inDomain: true, inToken: ({ roles }) => objectsIn(roles) }),
  'keystone.group': kind('Group', { inDomain: true }),
  'keystone.domain': kind('Domain', {
    inToken: ({ user, project }) => [user, project].map((owner) => objectIn(objectIn(owner).domain)),
  }),
  'keystone.service': kind('Service', { inToken: ({ catalog }) => objectsIn(catalog) }),
  'keystone.region': kind('Region', { filter: undefined, normalize: ({ id }) => ({ id, name: id }) }),
}
