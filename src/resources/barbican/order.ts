import { Failure } from '../../engine/model/failure.ts'
import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { integer, type Properties, string } from '../../engine/resource/schema.ts'
import { type JsonObject, toPlain } from '../../hot/value/plain.ts'
import type { TermDict } from '../../hot/value/value.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { objectType } from '../common/define.ts'
import { hasKey, markerInMetadata, markMetadata } from '../common/marker.ts'
import type { HookContext } from '../common/hook-context.ts'
import { readData, saveData } from '../common/resource-data.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { requestBody } from '../rest/request-body.ts'
import { textOf, textsOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { requireUnusedContainer, requireUnusedSecret } from './consumers.ts'
import { findMarked, type BarbicanMarking, barbicanMarkers } from './markers.ts'
import { deleteItem, fetchItem, healthOf, listItems, payloadOf, createItem, waitUntilActive, urlOf } from './client.ts'

/** The secrets of its container, which cannot be listed once that is gone. */
const CONTENTS = 'contents'

const properties = {
  type: string('What to generate. Barbican has had no `certificate` since 2024.1.')
    .required()
    .oneOf('key', 'asymmetric', 'certificate')
    .sentAs(false),
  name: string('The name of what is generated.'),
  algorithm: string('The algorithm of the key.'),
  bit_length: integer('The length of the key in bits.'),
  mode: string('The cipher mode of the key.'),
  payload_content_type: string('The media type of the key.'),
  expiration: string('When the key expires, as an ISO 8601 time.').custom('expiration'),
  pass_phrase: string('The passphrase of the private key.').secret().sentAs('passphrase'),
  request_type: string('The kind of certificate request.').oneOf('stored-key', 'simple-cmc', 'custom'),
  request_data: string('The certificate signing request.'),
  subject_dn: string("The certificate's subject."),
  source_container_ref: string('The URL of the key pair to certify.')
    .custom('barbican.container')
    .sentAs('container_ref'),
  ca_id: string('The certificate authority to ask.'),
  profile: string("The authority's profile for the certificate."),
}

const USE_CONTAINER =
  'Get one elsewhere, and store it with OS::Barbican::Secret and OS::Barbican::CertificateContainer.'

const FOR_KEYS = ['algorithm', 'bit_length', 'mode', 'payload_content_type', 'expiration']
const ALLOWED = new Map([
  ['key', FOR_KEYS],
  ['asymmetric', [...FOR_KEYS, 'pass_phrase']],
  ['certificate', ['request_type', 'request_data', 'subject_dn', 'source_container_ref', 'ca_id', 'profile']],
])

function validate(given: Properties<typeof properties>, terms: TermDict): PropertyProblem[] {
  const allowed = ALLOWED.get(given.type)
  if (!allowed) return []
  const unexpected = Object.entries(given).filter(
    ([name, value]) => value && !['type', 'name', ...allowed].includes(name),
  )
  const needed = given.type === 'certificate' ? [] : ['algorithm', 'bit_length']
  return [
    ...unexpected.map(([property]) => ({ property, message: `An order of type ${given.type} does not take it.` })),
    ...needed.flatMap((name) => problemIf(!terms.get(name), 'type', `An order of type ${given.type} needs "${name}".`)),
    ...problemIf(given.profile && !isGiven(terms.get('ca_id')), 'profile', 'It needs "ca_id".'),
  ]
}

/** Barbican keeps what an order generated when the order is deleted. The order goes last, as it alone knows the rest. */
async function deleteOrder(context: HookContext): Promise<void> {
  const live = await fetchItem(context, 'order')
  if (!live) return
  const container = live.container_ref && (await fetchItem(context, 'container', live.container_ref))
  if (container) {
    requireUnusedContainer(textOf(live.container_ref), container)
    await saveData(
      context,
      CONTENTS,
      objectsIn(container.secret_refs).map((entry) => urlOf('secret', entry)),
    )
  }
  // A certificate's container may hold the key that it was ordered for, which is not the order's.
  const contents = live.type === 'certificate' ? [] : textsOf(readData(context, CONTENTS))
  const secrets = [...contents, textOf(live.secret_ref)].filter(Boolean)
  for (const url of secrets) await requireUnusedSecret(context, url)
  if (container) await deleteItem(context, 'container', live.container_ref)
  for (const url of secrets) await deleteItem(context, 'secret', url)
  await deleteItem(context, 'order')
}

const marking: BarbicanMarking = {
  kind: 'order',
  metadataKey: 'heatstack-order-marker',
  original: ({ meta }) => markerInMetadata(meta),
  async secretOf(context, { secret_ref, container_ref }) {
    if (!container_ref) return textOf(secret_ref)
    const entries = objectsIn((await fetchItem(context, 'container', container_ref))?.secret_refs)
    const named = (name: string): JsonObject | undefined => entries.find((entry) => entry.name === name)
    return urlOf('secret', named('certificate') ?? named('public_key') ?? {})
  },
}

export const order = objectType({
  name: 'OS::Barbican::Order',
  summary: 'A key, key pair or certificate that Barbican generates. Deleting it deletes the keys. Its id is its URL.',
  holdsData: true,
  properties,
  attributes: {
    status: 'Its status.',
    order_ref: 'Its URL.',
    secret_ref: 'The URL of the generated key.',
    container_ref: 'The URL of the container with the generated key pair or certificate.',
    public_key: { description: 'The generated public key.', live: true },
    private_key: { description: 'The generated private key.', live: true },
    certificate: { description: 'The issued certificate.', live: true },
    intermediates: { description: "The issued certificate's chain.", live: true },
  },
  validate,
  warnings: (terms) =>
    problemIf(
      terms.get('type') === 'certificate',
      'type',
      `Barbican issues no certificates since 2024.1. ${USE_CONTAINER}`,
    ),

  create(context) {
    const { type } = context.properties
    const meta = {
      ...(type === 'key' && { payload_content_type: 'application/octet-stream' }),
      ...Object.fromEntries(Object.entries(requestBody(properties, context.properties)).filter(([, value]) => value)),
    }
    return createItem(context, 'order', { type, meta: markMetadata(meta, context.marker) }).catch((error: unknown) => {
      if (type !== 'certificate' || !hasStatus(error, 400) || !error.message.includes("is not one of ['key'"))
        throw error
      const details = { ...error.details, property: 'type', hint: USE_CONTAINER }
      throw new Failure('Template', `This cloud's Barbican issues no certificates. ${error.message}`, details)
    })
  },
  async find(context) {
    const found = await listItems(context, 'order')
    return found.filter(({ meta }) => hasKey(markerInMetadata(meta), context.key)).map((item) => urlOf('order', item))
  },
  markers: barbicanMarkers<typeof properties>(marking),
  async recover(context) {
    const found = await listItems(context, 'order')
    const named = found.filter(({ meta }) => textOf(objectIn(meta).name) === (context.properties.name ?? ''))
    return findMarked(marking, context, named)
  },
  completeCreate: (context) => waitUntilActive(context, 'order'),
  delete: deleteOrder,

  read: async (context) => templateView(await fetchItem(context, 'order')),
  async attribute(context, name, live) {
    if (name === 'status' || name.endsWith('_ref')) return live.get(name) ?? null
    const url = toPlain(live.get('container_ref') ?? null)
    const container = url ? await fetchItem(context, 'container', url) : undefined
    const entry = objectsIn(container?.secret_refs).find((each) => each.name === name)
    const payload = entry ? await payloadOf(context, entry.secret_ref) : null
    return name === 'private_key' ? payload : (payload?.value ?? null)
  },
  check: async (context) => healthOf(await fetchItem(context, 'order')),
})
