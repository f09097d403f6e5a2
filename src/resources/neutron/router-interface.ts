import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext, ResourceData } from '../../engine/resource/context.ts'
import type { Exclusive } from '../../engine/resource/resource-type.ts'
import { type Properties, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { cidrExclusives } from '../common/addresses.ts'
import { reconnectFloatingIps, disconnectFloatingIps } from './floating-ip/routes.ts'
import { isRouterInterface } from './common/delete.ts'
import { interfaceBlockers } from './interface-blockers.ts'
import { templateView } from '../common/shown.ts'
import { atLeastOne, notBoth } from '../common/property-rules.ts'
import { deleteWhenUnused } from '../rest/delete.ts'
import { idOf, textOf } from '../common/response.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { neutron } from '../clients/neutron/api.ts'

const schema = {
  router: reference('neutron.router', 'The router.').required(),
  router_id: string('The old name of `router`.').custom('neutron.router').renamedTo('router'),
  subnet: reference('neutron.subnet', 'The subnet, whose gateway address the router takes. Give this or `port`.'),
  subnet_id: string('The old name of `subnet`.').custom('neutron.subnet').renamedTo('subnet'),
  port: reference('neutron.port', 'A port for the router to use. Neutron deletes it along with the interface.'),
  port_id: string('The old name of `port`.').custom('neutron.port').renamedTo('port'),
}

/** An interface is no object of its own in Neutron, so its id spells out what it joins. */
interface RouterLink {
  readonly router: string
  readonly by: 'subnet_id' | 'port_id'
  readonly target: string
}

function linkOf({ router, subnet, port = '' }: Properties<typeof schema>): RouterLink {
  return subnet ? { router, by: 'subnet_id', target: subnet } : { router, by: 'port_id', target: port }
}

function formatId({ router, by, target }: RouterLink): string {
  return `${router}:${by}=${target}`
}

/** Early releases of Heat wrote `router:subnet`. */
function parseId(id: string): RouterLink {
  const [router = '', ...rest] = id.split(/[:=]/)
  return { router, by: rest[0] === 'port_id' ? 'port_id' : 'subnet_id', target: rest.at(-1) ?? '' }
}

function subnetsOn(port: JsonObject): string[] {
  return objectsIn(port.fixed_ips).map((address) => textOf(address.subnet_id))
}

async function portOf(context: HookContext, { router, by, target }: RouterLink): Promise<JsonObject | undefined> {
  if (router === '' || target === '') return undefined
  const ports = await neutron(context).list(['ports'], 'ports', { query: { device_id: router } })
  return ports
    .filter(isRouterInterface)
    .find((port) => (by === 'port_id' ? port.id === target : subnetsOn(port).includes(target)))
}

async function routedSubnets(context: HookContext, link: RouterLink): Promise<string[]> {
  return link.by === 'subnet_id' ? [link.target] : subnetsOn((await portOf(context, link)) ?? {})
}

/** A subnet has one gateway address, and the subnets of one router may not overlap. */
function exclusives(properties: Properties<typeof schema>, peer: ResourceData['peer']): Exclusive[] {
  const { router, by, target } = linkOf(properties)
  const subnet = by === 'subnet_id' ? peer(target) : undefined
  const cidr = subnet && textOf(plainTerms(subnet.terms).cidr)
  return [{ key: `router-interface:${by}=${target}` }, ...cidrExclusives(`router:${router}`, cidr)]
}

async function find(context: ResourceContext<Cloud, typeof schema>): Promise<string[]> {
  const link = linkOf(context.properties)
  return (await portOf(context, link)) ? [formatId(link)] : []
}

export const routerInterface = objectType({
  name: 'OS::Neutron::RouterInterface',
  summary: 'Joins a subnet to a router.',
  link: true,
  holdsData: false,
  properties: schema,
  attributes: {},
  validate: (properties, terms) => [...atLeastOne(terms, 'subnet', 'port'), ...notBoth(properties, 'subnet', 'port')],
  exclusives,

  async prepare(context) {
    const link = linkOf(context.properties)
    const port = await portOf(context, link)
    if (!port) return {}
    throw new Failure('InUse', `Router ${link.router} already has an interface with ${link.by} ${link.target}.`, {
      hint: `Remove that interface, or adopt it with the id "${formatId(link)}".`,
      blockedBy: [{ type: 'port', id: idOf(port) }],
    })
  },

  async create(context) {
    const link = linkOf(context.properties)
    const path = ['routers', link.router, 'add_router_interface']
    await neutron(context).put(path, { [link.by]: link.target }, { once: true })
    return formatId(link)
  },

  find,
  recover: async (context) => (await find(context))[0],

  async completeCreate(context) {
    await reconnectFloatingIps(context, await routedSubnets(context, parseId(context.id)))
  },

  async read(context) {
    const link = parseId(context.id)
    const port = await portOf(context, link)
    return (
      port &&
      templateView({ id: link.router, port_id: port.id, network_id: port.network_id, subnet_ids: subnetsOn(port) })
    )
  },

  check: async (context) => ({ kind: (await portOf(context, parseId(context.id))) ? 'ok' : 'missing' }),

  async preserve(context, keys) {
    const link = parseId(context.id)
    if (!(await portOf(context, link))) return
    if (keys.includes(`router-interface:port_id=${link.target}`)) {
      throw new Failure('InUse', `Neutron would delete port ${link.target} on taking it off router ${link.router}.`, {
        hint: 'Remove the interface and its port from the template in one update, and add them again in the next.',
      })
    }
    await disconnectFloatingIps(context, link.router, await routedSubnets(context, link))
  },

  async delete(context) {
    const link = parseId(context.id)
    await deleteWhenUnused(context, {
      what: `the interface of router ${link.router}`,
      request: () =>
        neutron(context)
          .put(['routers', link.router, 'remove_router_interface'], { [link.by]: link.target })
          .catch((error: unknown) => {
            if (!hasStatus(error, 404)) throw error
          }),
      blockers: async () => interfaceBlockers(context, link.router, await routedSubnets(context, link)),
    })
  },
})
