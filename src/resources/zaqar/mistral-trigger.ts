import { isDeepStrictEqual } from 'node:util'
import type { Difference } from '../../engine/resource/resource-type.ts'
import { map, string } from '../../engine/resource/schema.ts'
import { dumps } from '../../hot/value/json.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { isDict, type Value } from '../../hot/value/value.ts'
import { isObject, objectIn, parseJson } from '../../openstack/http/fields.ts'
import { feature } from '../cloud/features.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'
import { subscriptionProperties, subscriptionType } from './subscription-type.ts'

/** Zaqar puts the message in the place of this text and its quotes. */
const MESSAGE = '$zaqar_message$'

function postData(options: Json | undefined): JsonObject {
  const data = parseJson(textOf(objectIn(options).post_data))
  return isObject(data) ? data : {}
}

export const mistralTrigger = subscriptionType({
  name: 'OS::Zaqar::MistralTrigger',
  summary: 'Starts a workflow for each message in a queue. The workflow reads the message as `env().notification`.',
  needs: [feature('workflow')],
  properties: {
    ...subscriptionProperties,
    workflow_id: string('The name or id of the workflow.').required().custom('mistral.workflow').updatable(),
    params: map("Each execution's parameters, such as `env`.").default({}).updatable(),
    input: map("Each execution's input.").default({}).updatable(),
  },
  validate: ({ params }) =>
    problemIf(!isDict(params?.get('env') ?? new Map()), 'params', '"env" must be a map, since the message goes in it.'),
  subscriberOf: () => 'trust+mistral',
  optionNames: () => ['post_data'],
  async delivery(context) {
    const { workflow_id, params, input } = context.properties
    const env = new Map([params.get('env')].find(isDict)).set('notification', MESSAGE)
    const data = new Map<string, Value>([
      ['workflow_id', workflow_id],
      ['params', new Map(params).set('env', env)],
      ['input', input],
    ])
    const url = await context.cloud.api('workflow', context).url(['executions'])
    return { subscriber: `trust+${url}`, options: { post_data: dumps(data) } }
  },
  differences({ options }, live) {
    const [wanted, actual] = [postData(options), postData(live.options)]
    const compare = (name: string): Difference | false =>
      !isDeepStrictEqual(wanted[name], actual[name]) && { wanted: wanted[name], actual: actual[name] }
    return { workflow_id: compare('workflow_id'), params: compare('params'), input: compare('input') }
  },
})
