import { objectIn } from '../../src/openstack/http/fields.ts'
import { api, NEVER, testCloud, testClouds } from '../../testbed/cloud/cloud.ts'

/** A project and a user of their own, where no other test's objects or names are in the way. */
export async function emptyProject(name: string) {
  const admin = await testCloud('admin')
  const keystone = api(admin.cloud, 'identity')
  const make = async (kind: string, fields: object) => {
    const created = await keystone.post([`${kind}s`], { [kind]: { name, domain_id: 'default', ...fields } })
    return String(objectIn(created[kind])!.id)
  }
  const [project, user] = [await make('project', {}), await make('user', { password: name })]
  const [role] = await keystone.list(['roles'], 'roles', { query: { name: 'member' } })
  await keystone.put(['projects', project, 'users', user, 'roles', String(role!.id)], {})
  const variables = {
    OS_AUTH_URL: admin.connection.identity.authURL,
    OS_USER_ID: user,
    OS_PASSWORD: name,
    OS_PROJECT_ID: project,
    // Other tests add regions to the catalog for a while.
    OS_REGION_NAME: admin.connection.identity.region,
  }
  const { cloud } = await testClouds.access({ keys: new Map(Object.entries(variables)) }, name).connect(NEVER)
  const remove = async () => {
    // Neutron makes a default security group by itself, and only an administrator may delete it.
    const neutron = api(admin.cloud, 'network')
    const groups = await neutron.list(['security-groups'], 'security_groups', { query: { project_id: project } })
    for (const { id } of groups) await neutron.delete(['security-groups', String(id)])
    await keystone.delete(['users', user])
    await keystone.delete(['projects', project])
  }
  return { variables, cloud, remove }
}
