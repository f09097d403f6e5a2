import { isDeepStrictEqual } from 'node:util'
import { Failure } from '../../engine/model/failure.ts'
import { marksSamePath } from '../../engine/model/marker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Difference, ObjectType, ResourceType } from '../../engine/resource/resource-type.ts'
import { integer, type Properties, type Schema, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { type HookContext, plainTerms } from '../common/hook-context.ts'
import { KeyedLock } from '../common/keyed-lock.ts'
import { hasKey, MARKER_KEY, markerInMetadata, markMetadata } from '../common/marker.ts'
import { idOf, textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { withTrust } from '../common/trust.ts'
import { plainProperties } from '../rest/request-body.ts'
import { zaqar } from './api.ts'

/** Heat's default, which is about 7,000 years. */
const FOREVER = 220_367_260_800

export const subscriptionProperties = {
  queue_name: string('The queue. Zaqar makes it if it does not exist.').required().custom('zaqar.queue'),
  ttl: integer('How many seconds it lasts.').range({ min: 60 }).default(FOREVER).updatable(),
}

interface Delivery {
  readonly subscriber: string
  readonly options: JsonObject
}

/** What tells one type of subscription from another. */
interface SubscriptionKind<S extends Schema> extends Pick<
  ObjectType<Cloud, S>,
  'name' | 'summary' | 'properties' | 'validate' | 'needs'
> {
  /** The subscriber, or a text that stands for it and has its scheme. Empty while a plan does not know it. */
  subscriberOf(properties: Properties<S>): string
  delivery(context: ResourceContext<Cloud, S>): Promise<Delivery> | Delivery
  /** The options that these properties state. */
  optionNames(properties: Properties<S>): readonly string[]
  differences(wanted: Delivery, live: JsonObject): Record<string, Difference | false>
}

const queueLocks = new KeyedLock()

function collection({ terms }: HookContext): string[] {
  return ['queues', textOf(plainTerms(terms).queue_name), 'subscriptions']
}

function read(context: HookContext): Promise<JsonObject | undefined> {
  if (context.terms.has('queue_name')) return zaqar(context).find([...collection(context), context.id])
  throw new Failure('Template', 'Zaqar finds a subscription only by its queue, so the resource needs its queue_name.')
}

function list(context: HookContext): Promise<JsonObject[]> {
  return zaqar(context).list(collection(context), 'subscriptions')
}

async function find(context: HookContext): Promise<string[]> {
  return (await list(context)).filter(({ options }) => hasKey(markerInMetadata(options), context.key)).map(idOf)
}

function usesTrust(subscriber: string): boolean {
  return subscriber.startsWith('trust+')
}

/** For a subscriber that the queue has already, Zaqar answers as if it had made that subscription. */
async function create(context: HookContext, { subscriber, options }: Delivery): Promise<string> {
  const { cloud, key, marker, terms, signal } = context
  const release = await queueLocks.acquire(
    JSON.stringify([cloud.authURL, cloud.projectId, collection(context)]),
    signal,
  )
  try {
    const same = (await list(context)).find((each) => each.subscriber === subscriber)
    if (same && hasKey(markerInMetadata(same.options), key)) return idOf(same)
    if (same) {
      throw new Failure('InUse', `The queue has a subscription with the same subscriber already: ${idOf(same)}.`, {
        hint: 'Zaqar allows only one. Delete it, adopt it, or use another queue.',
        blockedBy: [{ type: 'subscription', id: idOf(same) }],
      })
    }
    const body = { subscriber, ttl: plainTerms(terms).ttl, options: markMetadata(options, marker) }
    const post = (): Promise<JsonObject> => zaqar(context).post(collection(context), body)
    const isMade = async (): Promise<boolean> => (await find(context)).length > 0
    const id = textIn((await (usesTrust(subscriber) ? withTrust(context, post, isMade) : post())).subscription_id)
    if (id !== undefined) return id
    throw new Failure('Transport', 'The answer to creating a subscription has no id.', { uncertain: true })
  } finally {
    release()
  }
}

async function writeMarker(context: HookContext, marker: string | undefined): Promise<void> {
  const live = await read(context)
  if (!live || markerInMetadata(live.options) === marker) return
  const options = { ...objectIn(live.options), [MARKER_KEY]: marker }
  await zaqar(context).patch([...collection(context), context.id], { options })
}

/** Zaqar leaves the trust that it made, which would let it act as the user for as long as the subscription was to last. */
async function deleteTrust(context: HookContext, stated: readonly string[]): Promise<void> {
  const trust = textIn(objectIn((await read(context))?.options).trust_id)
  if (trust === undefined || stated.includes('trust_id')) return
  try {
    await context.cloud.api('identity', context).delete(['OS-TRUST', 'trusts', trust])
  } catch (error) {
    // Only the user who made the subscription may delete its trust.
    if (!hasStatus(error, 403)) throw error
  }
}

export function subscriptionType<S extends Schema>(kind: SubscriptionKind<S>): ResourceType<Cloud> {
  const { name, summary, properties, validate, needs } = kind
  const ttlOf = (given: Properties<S>): number => Number(plainProperties(given).ttl)
  return objectType<S>({
    name,
    summary,
    properties,
    validate,
    needs,
    attributes: {},
    holdsData: false,
    link: true,
    // A subscription that came first would make the queue, which the stack could then not take for its own.
    implicitDependencies: (self, siblings) =>
      siblings
        .ofType('OS::Zaqar::Queue')
        .filter((each) => isDeepStrictEqual(each.properties.get('name'), self.properties.get('queue_name'))),
    exclusives(given) {
      const [queue, subscriber] = [textOf(plainProperties(given).queue_name), kind.subscriberOf(given)]
      return queue && subscriber ? [{ key: `subscription:${queue}:${subscriber}` }] : []
    },
    // Zaqar makes a trust only for a new subscription, and it expires when that first would.
    classify({ before, after }) {
      if (!usesTrust(kind.subscriberOf(after))) return undefined
      if (!usesTrust(kind.subscriberOf(before))) return { action: 'replace', because: ['subscriber'] }
      return ttlOf(after) === ttlOf(before) ? undefined : { action: 'replace', because: ['ttl'] }
    },

    create: async (context) => create(context, await kind.delivery(context)),
    find,
    markers: { read: async (context) => markerInMetadata((await read(context))?.options), write: writeMarker },
    async recover(context) {
      const all = await list(context)
      return textIn(all.find(({ options }) => marksSamePath(markerInMetadata(options) ?? '', context.marker))?.id)
    },

    // Zaqar takes the options only as a whole, and keeps the id of its trust among them. A ttl counts from now.
    async update(context, { before, changed }) {
      const path = [...collection(context), context.id]
      const [live, { subscriber, options }] = [await zaqar(context).get(path), await kind.delivery(context)]
      const stated = kind.optionNames(before)
      const others = Object.entries(objectIn(live.options)).filter(([key]) => !stated.includes(key))
      await zaqar(context).patch(path, {
        subscriber: subscriber === live.subscriber ? undefined : subscriber,
        options: { ...Object.fromEntries(others), ...options },
        ttl: changed.has('ttl') ? ttlOf(context.properties) : undefined,
      })
    },

    async delete(context) {
      await deleteTrust(context, kind.optionNames(context.properties))
      await zaqar(context).delete([...collection(context), context.id])
    },

    async read(context) {
      const live = await read(context)
      return templateView(live && { ...live, queue_name: live.source })
    },
    async check(context) {
      const live = await read(context)
      if (!live) return { kind: 'missing' }
      const ttl = live.ttl !== ttlOf(context.properties) && { actual: live.ttl }
      return healthFrom({ ttl, ...kind.differences(await kind.delivery(context), live) })
    },
  })
}
