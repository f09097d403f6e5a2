import type { ResourceContext } from '../../engine/resource/context.ts'
import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { integer, type Properties, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { carriesMarker, markerIn, markText, unmarkText } from '../common/marker.ts'
import { satisfies } from '../rest/comparison.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { requestBody } from '../rest/request-body.ts'
import { textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { requireUnusedSecret } from './consumers.ts'
import { findMarked, type BarbicanMarking, barbicanMarkers, writeMarker } from './markers.ts'
import { findLookalikes, findNewByName, findByNamePattern, recordExistingByName } from './natural-key.ts'
import { deleteItem, fetchItem, healthOf, listItems, payloadOf, createItem, urlOf } from './client.ts'

const BINARY = 'application/octet-stream'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  secret_type: string('What kind of secret it is.')
    .default('opaque')
    .oneOf('symmetric', 'public', 'private', 'certificate', 'passphrase', 'opaque'),
  payload: string('The secret itself.').secret(),
  payload_content_type: string("The payload's media type. By default, text.").oneOf('text/plain', BINARY),
  payload_content_encoding: string('How a binary payload is written.').oneOf('base64'),
  algorithm: string('The algorithm that it is for.'),
  bit_length: integer('Its length in bits.').range({ min: 0 }),
  mode: string('The cipher mode that it is for.'),
  expiration: string('When Barbican stops serving it, as an ISO 8601 time.').custom('expiration'),
}

type SecretContext = ResourceContext<Cloud, typeof properties>

function validate(given: Properties<typeof properties>, terms: TermDict): PropertyProblem[] {
  const [type, encoding] = ['payload_content_type', 'payload_content_encoding'] as const
  const binary = given[type] === BINARY
  return [
    ...problemIf(given[type] && !isGiven(terms.get('payload')), type, 'It needs "payload".'),
    ...problemIf(binary && !isGiven(terms.get(encoding)), type, `${BINARY} needs "${encoding}".`),
    ...problemIf(binary && !/^[\w+/\s-]*[=\s]*$/.test(given.payload ?? ''), 'payload', 'It is not base64.'),
    ...problemIf(
      given[encoding] && (given[type] === 'text/plain' || !isGiven(terms.get(type))),
      encoding,
      `It is only for the content type ${BINARY}.`,
    ),
  ]
}

/** Barbican refuses empty values. */
function fieldsOf(context: SecretContext): JsonObject {
  const given = Object.entries(requestBody(properties, context.properties)).filter(([, value]) => value)
  return {
    name: context.physicalName,
    ...(context.properties.payload && { payload_content_type: 'text/plain' }),
    ...Object.fromEntries(given),
  }
}

/** Its name and labels are all the text that a new secret takes. Only `mode` means nothing to Barbican or its users. */
function markedMode({ properties: { mode }, marker }: SecretContext): string | undefined {
  return mode ? undefined : markText('', marker)
}

async function isAlike(context: SecretContext, item: JsonObject): Promise<boolean> {
  const { name: _, expiration: __, ...labels } = fieldsOf(context)
  if (!satisfies('secret', labels, item)) return false
  if (labels.payload_content_type !== 'text/plain') return true
  return (await payloadOf(context, urlOf('secret', item)))?.value === textOf(labels.payload).trim()
}

const marking: BarbicanMarking = {
  kind: 'secret',
  metadataKey: 'heatstack-marker',
  original: ({ mode }) => markerIn(mode),
  secretOf: (_, item) => urlOf('secret', item),
  // Every secret that a stack made has a mode: the template's, or the marker.
  query: { mode: '_%' },
}

export const secret = objectType({
  name: 'OS::Barbican::Secret',
  summary: 'A key, certificate or password kept in Barbican. Its id is its URL.',
  holdsData: true,
  properties,
  attributes: {
    status: 'Its status.',
    decrypted_payload: { description: 'The secret itself, if it is text.', live: true },
  },
  validate,

  prepare: async (context) =>
    markedMode(context) ? {} : recordExistingByName(context, 'secret', textOf(fieldsOf(context).name)),
  create: (context) => createItem(context, 'secret', { mode: markedMode(context), ...fieldsOf(context) }),
  async find(context) {
    if (markedMode(context)) {
      const found = await listItems(context, 'secret', { mode: `%${context.key}%` })
      return found.filter((item) => carriesMarker(item.mode, context.key)).map((item) => urlOf('secret', item))
    }
    return findNewByName(context, 'secret', textOf(fieldsOf(context).name), (item) => isAlike(context, item))
  },
  findLookalikes: async (context) =>
    markedMode(context)
      ? []
      : findLookalikes(context, 'secret', textOf(fieldsOf(context).name), (item) => isAlike(context, item)),
  markers: barbicanMarkers<typeof properties>(marking),
  recover: async (context) =>
    findMarked(marking, context, await findByNamePattern(context, 'secret', textOf(fieldsOf(context).name))),
  async completeCreate(context) {
    if (!markedMode(context)) await writeMarker(marking, context, context.marker)
  },
  async delete(context) {
    await requireUnusedSecret(context, context.id)
    await deleteItem(context, 'secret')
  },

  async read(context) {
    const live = await fetchItem(context, 'secret')
    return templateView(live && { ...live, mode: unmarkText(textOf(live.mode)) || null })
  },
  attribute: (context, name, live) => (name === 'status' ? (live.get(name) ?? null) : payloadOf(context, context.id)),
  check: async (context) => healthOf(await fetchItem(context, 'secret')),
})
