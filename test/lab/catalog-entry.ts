import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { testCloud } from '../../testbed/cloud/cloud.ts'
import { Harness } from '../../testbed/engine/engine.ts'
import { expectDone } from './admin/stacks.ts'
import { unique } from './catalogue/row.ts'
import { ref, resource } from './catalogue/shorthand.ts'

/** Lists a service in the lab's catalog, in the lab's region or in a new one. Gives the way to take it out. */
export async function addToCatalog(type: string, url: string, newRegion?: string) {
  const { access, connection } = await testCloud('admin')
  const stack = new Harness<Cloud>({ name: unique(type), cloud: access })
  const remove = async () => {
    const { failure, released } = await stack.delete().finally(() => stack.stop())
    if (!released) throw new Error(`${type} is still in the catalog: ${failure?.message}`)
  }
  const region = newRegion ? ref('region') : connection.identity.region
  const resources = {
    ...(newRegion && { region: resource('Keystone::Region', { id: newRegion }) }),
    service: resource('Keystone::Service', { type }),
    endpoint: resource('Keystone::Endpoint', { service: ref('service'), region, interface: 'public', url }),
  }
  await stack
    .apply({ resources })
    .then(expectDone)
    .catch((error: unknown) => remove().then(() => Promise.reject(error)))
  return remove
}
