import { isDeepStrictEqual } from 'node:util'
import { map, string } from '../../engine/resource/schema.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { MARKER_KEY } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'
import { withoutNeedlessTrust } from '../common/trust.ts'
import { plainProperties } from '../rest/request-body.ts'
import { subscriptionProperties, subscriptionType } from './subscription-type.ts'

const SCHEMES = ['http', 'https', 'mailto', 'trust+http', 'trust+https']

export const subscription = subscriptionType({
  name: 'OS::Zaqar::Subscription',
  summary: "Sends a queue's messages to a URL or an email address.",
  properties: {
    ...subscriptionProperties,
    subscriber: string(`Where to send them: a URI whose scheme is one of ${SCHEMES.join(', ')}.`)
      .required()
      .updatable(),
    options: map('Settings for that kind of subscriber, such as `post_data`.').updatable(),
  },
  validate: ({ subscriber, options }) => [
    ...problemIf(
      subscriber !== undefined && !SCHEMES.includes(subscriber.split(':')[0] ?? ''),
      'subscriber',
      `The scheme of a subscriber must be one of ${SCHEMES.join(', ')}.`,
    ),
    ...problemIf(options?.has(MARKER_KEY), 'options', `The operator keeps ${MARKER_KEY} for itself.`),
  ],
  subscriberOf: ({ subscriber }) => withoutNeedlessTrust(textOf(subscriber)),
  optionNames: ({ options }) => [...(options?.keys() ?? [])],
  delivery: ({ properties }) => ({
    subscriber: withoutNeedlessTrust(properties.subscriber),
    options: objectIn(plainProperties(properties).options),
  }),
  differences({ subscriber, options }, live) {
    const actual = Object.fromEntries(Object.keys(options).map((key) => [key, objectIn(live.options)[key] ?? null]))
    return {
      subscriber: live.subscriber !== subscriber && { actual: live.subscriber },
      options: !isDeepStrictEqual(options, actual) && { actual },
    }
  },
})
