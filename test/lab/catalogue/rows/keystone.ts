import { expect } from 'vitest'
import { objectIn } from '../../../../src/openstack/http/fields.ts'
import type { Cloud } from '../../../../src/resources/cloud/cloud.ts'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Resources, type Row, unique } from '../row.ts'
import { param, ref, resource } from '../shorthand.ts'

/** The services are disabled, so that they show in nobody's catalog. */
const base: Resources = {
  domain: resource('Keystone::Domain'),
  project: resource('Keystone::Project', { domain: ref('domain') }),
  role: resource('Keystone::Role'),
  user: resource('Keystone::User', { domain: ref('domain') }),
  group: resource('Keystone::Group', { domain: ref('domain') }),
  region: resource('Keystone::Region'),
  service: resource('Keystone::Service', { type: 'catalogue-test', enabled: false }),
}
const admin = { cloud: 'admin', base } as const
const domain = param('domain')
const onProject = { role: param('role'), project: param('project') }
const onDomain = { role: param('role'), domain }

/** The role is on the project, then on the domain, then nowhere. */
function movingRole(kind: 'user' | 'group', holder: string): Row['check'] {
  return async (cloud: Cloud, ids, stage) => {
    const query = { [`${kind}.id`]: ids[holder] }
    const grants = await api(cloud, 'identity').list(['role_assignments'], 'role_assignments', { query })
    const scopes = grants.flatMap(({ scope }) => Object.keys(objectIn(scope)))
    expect(scopes).toEqual(stage === 'deleted' ? [] : [stage === 'created' ? 'project' : 'domain'])
  }
}

export const rows: Row[] = [
  {
    type: 'OS::Keystone::Domain',
    cloud: 'admin',
    properties: { description: 'Ours' },
    update: { name: unique('domain é'), description: undefined },
    attributes: { show: { description: 'Ours', enabled: true } },
    updated: { show: { name: unique('domain é'), description: '' } },
  },
  {
    type: 'OS::Keystone::Project',
    ...admin,
    properties: { domain, tags: ['a', 'b'], description: 'Ours' },
    update: { name: unique('project'), tags: undefined, enabled: false },
    replace: { parent: param('project') },
    attributes: (ids) => ({ domain_id: ids.domain, parent_id: ids.domain, is_domain: false, enabled: true }),
    updated: { name: unique('project'), enabled: false, show: { tags: [], description: 'Ours' } },
  },
  {
    type: 'OS::Keystone::Role',
    ...admin,
    properties: {},
    update: { name: unique('role') },
    replace: { domain },
    updated: { show: { name: unique('role'), domain_id: null } },
  },
  {
    type: 'OS::Keystone::Group',
    ...admin,
    properties: { domain, roles: [onProject] },
    update: { name: 'staff', description: 'All of them', roles: [onDomain] },
    updated: { show: { name: 'staff', description: 'All of them' } },
    check: movingRole('group', 'subject'),
  },
  {
    type: 'OS::Keystone::User',
    ...admin,
    around: { team: resource('Keystone::Group', { domain }) },
    properties: {
      domain,
      password: 'first password',
      email: 'a@example.org',
      default_project: param('project'),
      groups: [ref('team')],
      roles: [onProject],
    },
    update: { name: 'zoë', password: 'second', default_project: undefined, groups: undefined, roles: [onDomain] },
    attributes: (ids) => ({ default_project_id: ids.project, domain_id: ids.domain, password_expires_at: null }),
    updated: { name: 'zoë', default_project_id: null, show: { email: 'a@example.org' } },
    async check(cloud, ids, stage) {
      await movingRole('user', 'subject')!(cloud, ids, stage)
      if (stage === 'deleted') return
      const identity = api(cloud, 'identity')
      expect(await identity.list(['users', ids.subject!, 'groups'], 'groups')).toHaveLength(stage === 'created' ? 1 : 0)
      const user = { id: ids.subject, password: stage === 'created' ? 'first password' : 'second' }
      const login = await identity.post(['auth', 'tokens'], {
        auth: { identity: { methods: ['password'], password: { user } } },
      })
      expect(login).toMatchObject({ token: { user: { id: ids.subject } } })
    },
  },
  ...(['user', 'group'] as const).map((kind) => ({
    type: kind === 'user' ? 'OS::Keystone::UserRoleAssignment' : 'OS::Keystone::GroupRoleAssignment',
    ...admin,
    properties: { [kind]: param(kind), roles: [onProject] },
    update: { roles: [onDomain] },
    check: movingRole(kind, kind),
  })),
  {
    type: 'OS::Keystone::Region',
    ...admin,
    properties: { id: unique('north'), parent_region: param('region') },
    update: { parent_region: undefined, description: 'Far', enabled: false },
    replace: { id: undefined },
    attributes: (ids) => ({ show: { id: unique('north'), parent_region_id: ids.region } }),
    updated: { show: { parent_region_id: null, description: 'Far', enabled: false } },
  },
  {
    type: 'OS::Keystone::Service',
    cloud: 'admin',
    properties: { type: 'catalogue-one', enabled: false },
    update: { type: 'catalogue-two', name: unique('service'), description: 'Ours' },
    updated: { show: { type: 'catalogue-two', name: unique('service'), description: 'Ours', enabled: false } },
  },
  {
    type: 'OS::Keystone::Endpoint',
    ...admin,
    properties: { service: param('service'), region: param('region'), interface: 'admin', url: 'https://a.example' },
    update: { interface: 'internal', url: 'https://b.example', enabled: false, name: 'inside' },
    replace: { region: undefined },
    attributes: (ids) => ({ show: { region_id: ids.region, service_id: ids.service } }),
    updated: { show: { interface: 'internal', url: 'https://b.example', enabled: false, name: 'inside' } },
  },
]
