import type { EventSinkType, SinkEvent } from '../../engine/resource/event-sink.ts'
import { integer, string } from '../../engine/resource/schema.ts'
import { type JsonObject, toPlain } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { uuidFrom } from '../common/uuid.ts'
import { zaqar } from './api.ts'

/** The engine's other events are about requests, plans and drift, and Heat has none like them. */
const HEAT_STATUS =
  /^(CREATE|UPDATE|DELETE|ROLLBACK|SUSPEND|RESUME|SNAPSHOT|RESTORE|CHECK|ADOPT|SIGNAL)_(IN_PROGRESS|COMPLETE|FAILED)$/

/** By default Zaqar takes 256 KiB in one request, so a batch must stay within that. */
const BATCH_SIZE = 10
const MOST_PROPERTY_BYTES = 16 * 1024

const properties = {
  target: string('The name of the queue.').required().length({ min: 1 }).custom('zaqar.queue'),
  ttl: integer('How many seconds a message is kept.').range({ min: 60 }).default(3600),
}

function heatEvent(event: SinkEvent): JsonObject | undefined {
  const [, action, status] = HEAT_STATUS.exec(event.status) ?? []
  if (!action) return undefined
  const given = toPlain(event.properties)
  return {
    id: uuidFrom(event.rootStackId, event.sequence, event.time),
    type: 'os.heat.event',
    version: '0.1',
    // Heat's times are in UTC, and do not say so.
    timestamp: new Date(event.time).toISOString().slice(0, -1),
    payload: {
      version: '0.1',
      stack_id: event.stackId,
      resource_name: event.name,
      resource_type: event.type ?? null,
      physical_resource_id: event.physicalId ?? null,
      resource_action: action,
      resource_status: status,
      resource_status_reason: event.reason,
      resource_properties: Buffer.byteLength(JSON.stringify(given)) <= MOST_PROPERTY_BYTES ? given : null,
    },
  }
}

export const queueSink: EventSinkType<Cloud, typeof properties> = {
  properties,
  batchSize: BATCH_SIZE,
  async send({ cloud, signal, properties: { target, ttl } }, events) {
    const messages = events.flatMap((event) => heatEvent(event) ?? []).map((body) => ({ body, ttl }))
    if (messages.length > 0)
      await zaqar({ cloud, signal, forceSignal: signal }).post(['queues', target, 'messages'], { messages })
  },
}
