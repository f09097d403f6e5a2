import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { pollWithin } from '../common/limited-poll.ts'
import { markText } from '../common/marker.ts'
import { inAddressScope } from '../common/owner-record.ts'
import { idOf, textOf } from '../common/response.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { blockedBy, type DeleteBlocker } from '../rest/delete.ts'
import { inFirstName, type Marking } from '../rest/marking.ts'
import { RestObject } from '../rest/rest-object.ts'
import { create, restResource } from '../rest/rest-resource.ts'
import { INSTANCES, LONGEST_NAME, millisOf, properties, reservationBody, unusedKeys, validate } from './lease-schema.ts'

type LeaseContext = ResourceContext<Cloud, typeof properties>

/** Blazar looks for events that are due every ten seconds. */
const START_MILLIS = 120_000
/** The longest step is the end of a lease, for which Blazar waits up to ten minutes for servers to be deleted. */
const STEP_MILLIS = 900_000

/** The name has no room for the parts of a marker that name the members of scaling groups. */
const inShortName: Marking = {
  ...inFirstName,
  mark: ({ name }, marker) => ({ name: markText(textOf(name), marker.split('_', 2).join('_'), LONGEST_NAME) }),
}

/** Blazar answers 500 when it has too few hosts, although it has then made nothing. */
async function createLease(context: LeaseContext): Promise<string> {
  try {
    return await create(new RestObject(declaration, context))
  } catch (error) {
    if (!(error instanceof Failure) || error.category !== 'Capacity') throw error
    throw new Failure('Capacity', error.message, {
      requestId: error.details.requestId,
      hint: 'Reserve less, or another time. A host that this stack adds must be in the depends_on of the lease.',
    })
  }
}

/** A lease that is due is left to start first: its servers need that, and a rename at that moment puts it in ERROR. */
async function completeCreate(context: LeaseContext): Promise<void> {
  const object = new RestObject(declaration, context)
  if (millisOf(context.properties.start_date) <= context.clock.now()) {
    const hasStarted = async (): Promise<boolean> => (await object.require()).status !== 'PENDING'
    await pollWithin(context, `${object.label} to start`, START_MILLIS, hasStarted)
  }
  const { name } = await object.waitUntilReady()
  // The rename takes the marker away, and after a crash only a stored id leads to the lease.
  await context.save({})
  if (name !== context.properties.name) await object.put({ name: context.properties.name })
}

function failedParts({ events, reservations }: JsonObject): string | undefined {
  const hasFailed = ({ status }: JsonObject): boolean => textOf(status).toUpperCase() === 'ERROR'
  const parts = [
    ...objectsIn(events).flatMap((each) => (hasFailed(each) ? [`the event ${textOf(each.event_type)}`] : [])),
    ...objectsIn(reservations).flatMap((each) => (hasFailed(each) ? [`the reservation ${idOf(each)}`] : [])),
  ]
  return parts.length > 0 ? `These failed: ${parts.join(', ')}. The reason is in Blazar's log.` : undefined
}

/** Each has the flavor whose id is that of its reservation. Nova does not tell a member which servers use a reserved host. */
async function reservedServers(context: LeaseContext): Promise<DeleteBlocker[]> {
  const live = await new RestObject(declaration, context).read()
  const lists = objectsIn(live?.reservations)
    .filter(({ resource_type, status }) => resource_type === INSTANCES && status === 'active')
    .map((each) =>
      context.cloud.api('compute', context).list(['servers'], 'servers', { query: { flavor: idOf(each) } }),
    )
  return (await Promise.all(lists)).flat().map((server) => blockedBy(context, { type: 'server', id: idOf(server) }))
}

const declaration: RestDeclaration<typeof properties> = {
  summary:
    'Reserves hosts, or room for servers, for a time. Deleting or replacing it deletes the servers on its reserved hosts.',
  service: 'reservation',
  collection: 'leases',
  item: 'lease',
  bareRequests: true,
  listsOtherProjects: true,
  holdsData: true,
  marking: inShortName,
  ownerRecord: inAddressScope(),
  properties,
  attributes: {
    created_at: 'When it was created.',
    degraded: 'Whether it has lost or changed some of what it reserved.',
    end_date: 'When it ends.',
    events: 'Its events.',
    name: 'Its name.',
    project_id: 'The id of its project.',
    reservations: 'Its reservations. A server needs the "id" of one, as its flavor or as the hint "reservation".',
    start_date: 'When it starts.',
    status: 'Its status.',
    trust_id: 'The trust with which Blazar acts for its user.',
    updated_at: 'When it was last changed.',
    user_id: 'The id of its user.',
  },
  validate,
  warnings: unusedKeys,
  normalise: (fields) => ({
    ...fields,
    start_date: textOf(fields.start_date).slice(0, 16).replace(/[T\s]/, ' '),
    end_date: textOf(fields.end_date).slice(0, 16).replace(/[T\s]/, ' '),
  }),
  extraCreateFields: ({ properties: { reservations, events } }) =>
    Promise.resolve({ reservations: reservations.map(reservationBody), events }),
  statuses: { busy: ['CREATING', 'STARTING', 'UPDATING', 'TERMINATING'], failed: ['ERROR'] },
  isDeleting: ({ status }) => status === 'DELETING',
  async whileBusy(context, waitedMillis) {
    const live = waitedMillis > STEP_MILLIS && (await new RestObject(declaration, context).read())
    if (!live) return
    throw new Failure('Rejected', `Blazar has left lease ${context.id} in the status ${textOf(live.status)}.`, {
      hint: "The operator of the cloud can find the reason in the log of Blazar's manager.",
    })
  },
  failureReason: (_, live) => Promise.resolve(failedParts(live)),
  create: createLease,
  completeCreate,
  cascadeBlockers: reservedServers,
}

export const lease = restResource('OS::Blazar::Lease', declaration)
