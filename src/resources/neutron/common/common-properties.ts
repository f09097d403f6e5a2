import { type Properties, type Schema, boolean, record, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { satisfies } from '../../rest/comparison.ts'
import type { SeparateProperty } from '../../rest/declaration.ts'
import { plainProperties } from '../../rest/request-body.ts'
import { idOf, textsOf } from '../../common/response.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { readData, saveData } from '../../common/resource-data.ts'
import { neutron } from '../../clients/neutron/api.ts'

export const tenantId = string('The project that owns it. Only an administrator may name another.')
export const description = string('Free text.').updatable()
export const shared = boolean('Whether every project may use it. For administrators.').default(false)
export const route = record('A route.', {
  destination: string('The network to reach.').custom('net_cidr').required(),
  nexthop: string('The address to send its traffic to.').custom('ip_addr').required(),
})

type PropertiesContext = HookContext & { readonly properties: Properties<Schema> }

function listProperty(context: PropertiesContext, property: string): string[] {
  return [...new Set(textsOf(plainProperties(context.properties)[property]))]
}

export const tagging = {
  async apply(context: PropertiesContext, live: JsonObject, collection: string): Promise<void> {
    if (tagging.isApplied(context, live) && live.tags !== undefined) return
    await neutron(context).put([collection, context.id, 'tags'], { tags: listProperty(context, 'tags') })
  },
  isApplied: (context: PropertiesContext, live: JsonObject): boolean =>
    satisfies('tags', listProperty(context, 'tags'), live.tags),
  actual: (_context: PropertiesContext, live: JsonObject): unknown => live.tags,
} satisfies SeparateProperty<Schema>

/** The agents that host a network or a router, which only an administrator can see or choose. */
export function hosting<S extends Schema>(agent: 'dhcp' | 'l3', hosted: 'network' | 'router'): SeparateProperty<S> {
  const property = `${agent}_agent_ids`
  const hosts = async (context: HookContext): Promise<string[]> =>
    (await neutron(context).list([`${hosted}s`, context.id, `${agent}-agents`], 'agents')).map(idOf)
  return {
    async apply(context) {
      const wanted = listProperty(context, property)
      // An empty list on a new object leaves the choice to Neutron's scheduler.
      if (wanted.length === 0 && !readData(context, property)) return
      await saveData(context, property, true)
      const current = await hosts(context)
      for (const id of current.filter((each) => !wanted.includes(each))) {
        await neutron(context).delete(['agents', id, `${agent}-${hosted}s`, context.id])
      }
      for (const id of wanted.filter((each) => !current.includes(each))) {
        await neutron(context).post(['agents', id, `${agent}-${hosted}s`], { [`${hosted}_id`]: context.id })
      }
    },
    async isApplied(context) {
      const wanted = listProperty(context, property)
      const current = wanted.length > 0 ? await hosts(context) : []
      return wanted.every((id) => current.includes(id))
    },
    actual: hosts,
  }
}
