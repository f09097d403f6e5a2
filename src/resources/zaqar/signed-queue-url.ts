import type { ResourceContext } from '../../engine/resource/context.ts'
import { integer, list, listOf, string } from '../../engine/resource/schema.ts'
import { fromPlain, toPlain } from '../../hot/value/plain.ts'
import { Secret, type Term } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf, textsOf } from '../common/response.ts'
import { zaqar } from './api.ts'

/** Zaqar reads no later time. */
const LATEST_MILLIS = Date.UTC(9999, 11, 31)

const properties = {
  queue: string('The name of the queue.').required(),
  paths: list('What it opens: `messages`, `subscriptions` or `claims`. By default, the messages.'),
  ttl: integer('How many seconds it is valid for. By default, a day.'),
  methods: listOf(
    'The HTTP methods that it allows. By default, GET.',
    string('A method.').oneOf('GET', 'DELETE', 'PATCH', 'POST', 'PUT'),
  ),
}

/** Zaqar stores nothing of a signature, so asking for one changes nothing. */
async function sign(context: ResourceContext<Cloud, typeof properties>): Promise<Record<string, Term>> {
  const { queue, paths, methods, ttl } = context.properties
  const expires = ttl ? new Date(Math.min(context.clock.now() + ttl * 1000, LATEST_MILLIS)).toISOString() : undefined
  const body = { paths: paths && toPlain(paths), methods, expires }
  const signed = await zaqar(context).post(['queues', queue, 'share'], body, { idempotent: true })
  const query = new URLSearchParams({
    signature: textOf(signed.signature),
    expires: textOf(signed.expires),
    paths: textsOf(signed.paths).join(),
    methods: textsOf(signed.methods).join(),
    project_id: textOf(signed.project),
    queue_name: queue,
  })
  return {
    signature: new Secret(textOf(signed.signature)),
    query_str: new Secret(query.toString()),
    expires: textOf(signed.expires),
    project: textOf(signed.project),
    paths: fromPlain(signed.paths),
    methods: fromPlain(signed.methods),
  }
}

export const signedQueueUrl = objectType({
  name: 'OS::Zaqar::SignedQueueURL',
  summary: 'A signature that opens a queue without a token. It cannot be revoked, so it outlives the resource.',
  holdsData: false,
  generates: () => true,
  properties,
  attributes: {
    signature: 'The signature. It is a secret.',
    expires: 'When it expires, in UTC.',
    paths: 'The paths that it opens.',
    methods: 'The methods that it allows.',
    project: "The id of the queue's project.",
    query_str: 'All of these as the query of a URL. After `zaqar://?`, it is an action for an alarm. It is a secret.',
  },
  validate: ({ ttl = 0 }) => problemIf(ttl < 0, 'ttl', 'The time must not be negative.'),
  prepare: sign,
  adopted: (context) => (context.terms.has('queue') ? sign(context) : Promise.resolve({})),
  create: ({ physicalName }) => Promise.resolve(physicalName),
  delete: () => Promise.resolve(),
  read: () => Promise.resolve(new Map()),
  attribute: ({ data }, name) => data.get(name) ?? null,
})
