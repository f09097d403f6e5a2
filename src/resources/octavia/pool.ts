import type { PropertyProblem, ResourceType } from '../../engine/resource/resource-type.ts'
import { boolean, record, type Schema, string } from '../../engine/resource/schema.ts'
import { isDict, type Term, UNKNOWN } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { atLeastOne, isGiven, problemIf } from '../common/property-rules.ts'
import { blockedBy } from '../rest/delete.ts'
import { blockersIn } from './relations.ts'
import {
  adminStateUp,
  balancerFor,
  balancerPart,
  description,
  type ConstraintPrefix,
  foreignChildren,
  name,
  parent,
} from './octavia-resource.ts'
import { withLock, octavia } from './lock.ts'

const PROTOCOLS = ['TCP', 'HTTP', 'HTTPS']
const ALGORITHMS = ['ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP']

const protocol = string('The protocol in which it speaks to its members.').required()
const algorithm = string('How it picks a member.').required().updatable()
const persistence = record('How it keeps a client with one member.', {
  type: string('What identifies the client.').required().oneOf('SOURCE_IP', 'HTTP_COOKIE', 'APP_COOKIE'),
  cookie_name: string("The application's cookie, for APP_COOKIE."),
})

function persistenceProblems(term: Term | undefined): PropertyProblem[] {
  if (!isDict(term)) return []
  const [type, named] = [term.get('type'), isGiven(term.get('cookie_name'))]
  const surely = named && term.get('cookie_name') !== UNKNOWN
  return [
    ...problemIf(type === 'APP_COOKIE' && !named, 'session_persistence', 'APP_COOKIE needs "cookie_name".'),
    ...problemIf(type === 'SOURCE_IP' && surely, 'session_persistence', 'SOURCE_IP takes no "cookie_name".'),
  ]
}

/** A pool that stops being the default keeps its members, so a rollback can restore it as it was. */
async function setDefault(context: HookContext, listener: string | undefined, serving: boolean): Promise<void> {
  const live = listener && (await octavia(context).read('lbaas/listeners', listener))
  if (!listener || !live || (live.default_pool_id === context.id) === serving) return
  const body = { listener: { default_pool_id: serving ? context.id : null } }
  await withLock(context, await balancerFor(context), () =>
    octavia(context).put(['lbaas', 'listeners', listener], body),
  )
}

function pool(type: string, prefix: ConstraintPrefix, more: Schema): ResourceType<Cloud> {
  return balancerPart(type, {
    summary: 'A group of servers that share the traffic of a listener.',
    collection: 'lbaas/pools',
    item: 'pool',
    properties: {
      name,
      description: description.default(''),
      admin_state_up: adminStateUp,
      listener: parent(prefix, 'listener', 'The listener whose default pool it is.').sentAs('listener_id'),
      loadbalancer: parent(prefix, 'loadbalancer', 'Its load balancer.').sentAs('loadbalancer_id'),
      ...more,
    },
    attributes: {
      healthmonitor_id: { description: 'The id of its health monitor.', live: true },
      listeners: { description: 'The listeners that use it.', live: true },
      members: { description: 'Its members.', live: true },
    },

    validate: (_, terms) => [
      ...atLeastOne(terms, 'listener', 'loadbalancer'),
      ...persistenceProblems(terms.get('session_persistence')),
    ],
    // An update leaves a cookie name that it does not mention.
    body: ({ session_persistence: given, ...fields }) => ({
      ...fields,
      ...(given && { session_persistence: { cookie_name: null, ...objectIn(given) } }),
    }),
    exclusives: ({ listener }) => (listener ? [{ key: `default-pool:${listener}`, releasable: true }] : []),
    release: (context) => setDefault(context, context.properties.listener, false),
    reclaim: (context) => setDefault(context, context.properties.listener, true),
    cascadeBlockers: foreignChildren('lbaas/pools'),
    async blockers(context) {
      const query = { redirect_pool_id: context.id }
      const policies = await octavia(context).list(['lbaas', 'l7policies'], 'l7policies', { query })
      return blockersIn('l7policy', policies).map((policy) => blockedBy(context, policy))
    },
  })
}

export const poolTypes = [
  pool('OS::Octavia::Pool', 'octavia', {
    protocol: protocol.oneOf(...PROTOCOLS, 'TERMINATED_HTTPS', 'PROXY', 'UDP'),
    lb_algorithm: algorithm.oneOf(...ALGORITHMS, 'SOURCE_IP_PORT'),
    session_persistence: persistence.updatable(),
    tls_enabled: boolean('Whether it speaks TLS to its members.').default(false).updatable(),
  }),
  pool('OS::Neutron::LBaaS::Pool', 'neutron.lbaas', {
    protocol: protocol.oneOf(...PROTOCOLS),
    lb_algorithm: algorithm.oneOf(...ALGORITHMS),
    session_persistence: persistence,
  }),
]
