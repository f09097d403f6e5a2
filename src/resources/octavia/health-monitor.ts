import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { integer, type Schema, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { adminStateUp, balancerPart, type ConstraintPrefix, parent, tenantId } from './octavia-resource.ts'

const TYPES = ['PING', 'TCP', 'HTTP', 'HTTPS']
const HTTP_DEFAULTS = { http_method: 'GET', url_path: '/', expected_codes: '200' }

const kind = string('The kind of probe.').required()
const method = string('The method of an HTTP probe.')
  .oneOf('GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'TRACE', 'OPTIONS', 'CONNECT', 'PATCH')
  .updatable()
const path = string('The path of an HTTP probe.').updatable()
const codes = string('The statuses of a healthy answer, such as 200, 200,202 or 200-204.').updatable()

/** Octavia refuses HTTP settings on other probes, where Neutron's types have them by default. */
function withoutUnusedHttpDefaults(fields: JsonObject): JsonObject {
  if (fields.type === 'HTTP' || fields.type === 'HTTPS') return fields
  const defaults = new Map<string, unknown>(Object.entries(HTTP_DEFAULTS))
  return Object.fromEntries(Object.entries(fields).filter(([field, value]) => defaults.get(field) !== value))
}

function monitor(type: string, prefix: ConstraintPrefix, more: Schema): ResourceType<Cloud> {
  return balancerPart(type, {
    summary: "Probes a pool's members, and takes those that fail out of service.",
    collection: 'lbaas/healthmonitors',
    item: 'healthmonitor',
    noun: 'health monitor',
    properties: {
      pool: parent(prefix, 'pool', 'Its pool.').required().sentAs('pool_id'),
      delay: integer('Seconds between probes.').required().range({ min: 0 }).updatable(),
      timeout: integer('Seconds to wait for an answer.').required().range({ min: 0 }).updatable(),
      max_retries: integer('How many probes decide the state of a member.')
        .required()
        .range({ min: 1, max: 10 })
        .updatable(),
      admin_state_up: adminStateUp,
      tenant_id: tenantId,
      ...more,
    },
    attributes: { pools: 'Its pool, in a list.' },
    body: withoutUnusedHttpDefaults,
    cleared: { http_method: () => null, url_path: () => null, expected_codes: () => null },
    exclusives: ({ pool }) => [{ key: `health-monitor:${pool}` }],
  })
}

export const healthMonitorTypes = [
  monitor('OS::Octavia::HealthMonitor', 'octavia', {
    type: kind.oneOf(...TYPES, 'UDP-CONNECT'),
    http_method: method,
    url_path: path,
    expected_codes: codes,
  }),
  monitor('OS::Neutron::LBaaS::HealthMonitor', 'neutron.lbaas', {
    type: kind.oneOf(...TYPES),
    http_method: method.default(HTTP_DEFAULTS.http_method),
    url_path: path.default(HTTP_DEFAULTS.url_path),
    expected_codes: codes.default(HTTP_DEFAULTS.expected_codes),
  }),
]
