import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { ok, parse, refuse } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const SERVICE = 'reservation'
const HYPERVISORS = ['compute1.example', 'compute2.example']
const MOST_RESERVED = 10

const date = z.string().regex(/^\d{4}-\d\d-\d\d \d\d:\d\d$/)
const both = { resource_properties: z.string() }
const leaseShape = z.object({
  name: z.string().max(80),
  start_date: date,
  end_date: date,
  reservations: z.array(
    z.discriminatedUnion('resource_type', [
      z.looseObject({
        ...both,
        resource_type: z.literal('physical:host'),
        min: z.int(),
        max: z.int(),
        hypervisor_properties: z.string(),
      }),
      z.looseObject({
        ...both,
        resource_type: z.literal('virtual:instance'),
        amount: z.int().min(1),
        vcpus: z.int(),
        memory_mb: z.int(),
        disk_gb: z.int(),
        affinity: z.boolean().nullable(),
      }),
    ]),
  ),
})

/** The simulator's clock shows a day in 2023. A lease that starts before 2030 stands for one that is due. */
function newLease(fields: Fields, { simulation }: Call): Fields {
  const given = parse(leaseShape, fields)
  if (given.reservations.some(({ min, amount }) => Number(min ?? amount) > MOST_RESERVED))
    refuse(500, 'Not enough hosts available')
  const reservations = given.reservations.map((each) => ({ ...each, id: randomUUID(), status: 'pending' }))
  const start = (): void => {
    fields.status = 'ACTIVE'
    for (const each of reservations) each.status = 'active'
  }
  if (given.start_date < '2030') simulation.later(start, 10_000)
  const [start_date, end_date] = [given.start_date, given.end_date].map((each) => `${each.replace(' ', 'T')}:00.000000`)
  return { status: 'PENDING', degraded: false, start_date, end_date, before_end_date: undefined, reservations }
}

function newHost({ name }: Fields, { store }: Call): Fields {
  const [hostname, other] = HYPERVISORS.filter((each) => each.includes(name))
  if (!hostname) refuse(404, `Host '${name}' not found!`)
  if (other) refuse(409, `Multiple Hosts found for pattern '${name}'`)
  const id = String(HYPERVISORS.indexOf(hostname) + 1)
  if (store.find(SERVICE, 'os-hosts', id)) refuse(409, `Conflict while adding host ${hostname} to aggregate freepool`)
  return { id, name: undefined, project_id: undefined, hypervisor_hostname: hostname, vcpus: 8, reservable: true }
}

/** Every lease has a share of every host. */
function allocations({ store }: Call): Fields[] {
  return store.list(SERVICE, 'leases').map(({ id }) => ({ lease_id: id }))
}

export const blazar: ServiceRules = {
  collections: { leases: { created: newLease }, 'os-hosts': { created: newHost } },
  routes: {
    'GET os-hosts/:/allocation': (call, id) => ok({ allocation: { resource_id: id, reservations: allocations(call) } }),
    'DELETE os-hosts/:'(call, id) {
      const host = call.store.require(SERVICE, 'os-hosts', id)
      if (allocations(call).length > 0) refuse(409, `Can't delete host ${id}. The host is reserved.`)
      call.store.remove(host)
      return { status: 204 }
    },
  },
}
