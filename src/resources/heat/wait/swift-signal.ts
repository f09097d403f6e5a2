import { integer } from '../../../engine/resource/schema.ts'
import { str } from '../../../hot/value/python.ts'
import { derive, type Term } from '../../../hot/value/value.ts'
import { localType, objectType } from '../../common/define.ts'
import { keepCommand, retryOptions } from './curl-retries.ts'
import { handleEndpoint } from './handle-signals.ts'
import { NATIVE_KEYS } from './wait-condition-handle.ts'
import { signalData, waitProperties } from './wait-condition.ts'
import { waitConditionHooks } from './wait-hooks.ts'

export const swiftSignalHandle = localType({
  name: 'OS::Heat::SwiftSignalHandle',
  summary: "A URL that guests PUT their signals to. It is the operator's own, so the cloud needs no Swift.",
  properties: {},
  attributes: {
    token: 'Empty: the URL is all that a guest needs.',
    endpoint: 'The URL to PUT to.',
    curl_cli: 'A command that sends a signal. Add `--data-binary` with a JSON body.',
  },
  onlyInStack: true,
  endpoint: handleEndpoint({ keys: NATIVE_KEYS, lenient: true }),
  needsSignalUrl: () => true,
  compute: keepCommand,
  physicalId: ({ physicalName }) => physicalName,
  reference: ({ data }) => data.get('url') ?? null,
  attribute({ data }, name): Term {
    const url = data.get('url') ?? null
    if (name === 'curl_cli') return derive(url, (text) => `curl -i -X PUT ${retryOptions({ data })}'${str(text)}'`)
    if (name === 'token') return ''
    return name === 'endpoint' ? url : null
  },
})

const properties = {
  ...waitProperties,
  count: integer('How many signals with different ids must report success.').default(1).range({ min: 1, max: 1000 }),
}

export const swiftSignal = objectType({
  name: 'OS::Heat::SwiftSignal',
  summary: 'A wait condition on a SwiftSignalHandle.',
  properties,
  attributes: { data: signalData },
  ...waitConditionHooks<typeof properties>({
    handleTypes: [swiftSignalHandle.name],
    handleProperty: 'handle',
    wait: (given) => given,
  }),
})
