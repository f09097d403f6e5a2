import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { boolean, integer, listOf, type Properties, record, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { isDict, isList, type TermDict } from '../../hot/value/value.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'

const DATE = String.raw`\d{4}-\d{2}-\d{2}\s\d{2}:\d{2}`
const AMOUNT = { min: 0, max: 2_147_483_647 }

/** Blazar's limit for a lease's name. */
export const LONGEST_NAME = 80
export const INSTANCES = 'virtual:instance'

/** By the type of a reservation: the keys that it needs, and that the other type has no use for. */
const NEEDED = new Map<string, readonly (keyof Reservation)[]>([
  ['physical:host', ['min', 'max']],
  [INSTANCES, ['amount', 'vcpus', 'memory_mb', 'disk_gb']],
])

const reservation = {
  resource_type: string('Whether it reserves room for servers, or whole hosts.')
    .required()
    .oneOf(INSTANCES, 'physical:host'),
  resource_properties: string('A condition on extra capabilities, such as ["=", "$gpu", "a100"].'),
  min: integer('For hosts: the fewest that will do.').range({ min: 1 }),
  max: integer('For hosts: the most to reserve.').range({ min: 1 }),
  hypervisor_properties: string('For hosts: a condition on the hypervisor, such as [">=", "$vcpus", "8"].'),
  before_end: string('For hosts: what Blazar does shortly before the end.')
    .oneOf('default', 'snapshot')
    .default('default'),
  amount: integer('For servers: how many.').range(AMOUNT),
  vcpus: integer("For servers: each one's processors.").range(AMOUNT),
  memory_mb: integer("For servers: each one's memory in MiB.").range(AMOUNT),
  disk_gb: integer("For servers: each one's disk in GiB.").range(AMOUNT),
  affinity: boolean('For servers: whether they all share one host, or each has its own.').default(false),
}

type Reservation = Properties<typeof reservation>

export const properties = {
  name: string('Its name.').required(),
  start_date: string('When it starts, in UTC, as 2030-01-31 09:00. Blazar refuses a time in the past.')
    .required()
    .pattern(DATE),
  end_date: string('When it ends. Blazar then deletes the servers that use it.').required().pattern(DATE),
  before_end_date: string('When the "before_end" actions run. By default, the cloud\'s choice.').pattern(DATE),
  reservations: listOf('What it reserves.', record('A reservation.', reservation)).required().sentAs(false),
  events: listOf(
    'More events for Blazar to record, beside those for its start and its end.',
    record('An event.', {
      event_type: string('Its type.').required(),
      time: string('Its time, as 2030-01-31 09:00.').required(),
    }),
  )
    .default([])
    .sentAs(false),
}

/** Takes both the template's form and Blazar's. NaN for a time that does not exist. */
export function millisOf(date: string): number {
  const minute = `${date.slice(0, 10)}T${date.slice(11, 16)}`
  const time = new Date(`${minute}Z`)
  return !Number.isNaN(time.getTime()) && time.toISOString().startsWith(minute) ? time.getTime() : NaN
}

function reservationProblems(given: Reservation): PropertyProblem[] {
  const { resource_type, min = 0, max = Infinity } = given
  const missing = NEEDED.get(resource_type)?.filter((key) => given[key] === undefined) ?? []
  return [
    ...problemIf(missing.length > 0, 'reservations', `A ${resource_type} reservation needs ${missing.join(', ')}.`),
    ...problemIf(min > max, 'reservations', '"min" is more than "max".'),
  ]
}

export function validate(given: Partial<Properties<typeof properties>>): PropertyProblem[] {
  const { name = '', start_date = '', end_date = '', before_end_date = '', reservations = [] } = given
  const [start, end, beforeEnd] = [millisOf(start_date), millisOf(end_date), millisOf(before_end_date)]
  return [
    ...problemIf(Array.from(name).length > LONGEST_NAME, 'name', `Blazar takes up to ${LONGEST_NAME} characters.`),
    ...Object.entries({ start_date, end_date, before_end_date }).flatMap(([property, date]) =>
      problemIf(date && Number.isNaN(millisOf(date)), property, `There is no such time as ${date}.`),
    ),
    ...problemIf(end <= start, 'end_date', 'It must be later than "start_date".'),
    ...problemIf(
      beforeEnd <= start || beforeEnd >= end,
      'before_end_date',
      'It must be between "start_date" and "end_date".',
    ),
    ...reservations.flatMap(reservationProblems),
  ]
}

/** Heat drops the keys that are for the other type of reservation. */
export function unusedKeys(terms: TermDict): PropertyProblem[] {
  const given = terms.get('reservations')
  return (isList(given) ? given : []).filter(isDict).flatMap((each) => {
    const type = each.get('resource_type')
    if (typeof type !== 'string') return []
    const others = [...NEEDED].flatMap(([other, keys]) => (other === type ? [] : keys))
    const unused = [
      ...others.filter((key) => isGiven(each.get(key))),
      ...(type === INSTANCES && isGiven(each.get('hypervisor_properties')) ? ['hypervisor_properties'] : []),
      ...(type === INSTANCES && each.get('before_end') === 'snapshot' ? ['before_end'] : []),
      ...(type !== INSTANCES && each.get('affinity') === true ? ['affinity'] : []),
    ]
    return problemIf(unused.length > 0, 'reservations', `A ${type} reservation has no use for ${unused.join(', ')}.`)
  })
}

/** Blazar needs the conditions even when they are empty. */
export function reservationBody(given: Reservation): JsonObject {
  const { resource_type, resource_properties = '', hypervisor_properties = '', before_end, affinity } = given
  return {
    resource_type,
    resource_properties,
    ...Object.fromEntries((NEEDED.get(resource_type) ?? []).map((key) => [key, given[key]])),
    ...(resource_type === INSTANCES ? { affinity } : { hypervisor_properties, before_end }),
  }
}
