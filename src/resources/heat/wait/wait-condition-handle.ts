import type { ResourceData } from '../../../engine/resource/context.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { type Properties, string } from '../../../engine/resource/schema.ts'
import { dumps } from '../../../hot/value/json.ts'
import { str } from '../../../hot/value/python.ts'
import { conceal, derive, reveal, type Term } from '../../../hot/value/value.ts'
import { localType } from '../../common/define.ts'
import { keepCommand, retryOptions } from './curl-retries.ts'
import { handleEndpoint } from './handle-signals.ts'

export const NATIVE_KEYS = { status: 'status', reason: 'reason', data: 'data', id: 'id' }

const properties = {
  signal_transport: string('How guests signal: `TOKEN_SIGNAL` gives `curl_cli`; the URL transports give `signal`.')
    .default('TOKEN_SIGNAL')
    .oneOf('CFN_SIGNAL', 'TEMP_URL_SIGNAL', 'HEAT_SIGNAL', 'NO_SIGNAL', 'ZAQAR_SIGNAL', 'TOKEN_SIGNAL'),
}

function validate({ signal_transport: transport }: Properties<typeof properties>): PropertyProblem[] {
  if (transport !== 'HEAT_SIGNAL' && transport !== 'ZAQAR_SIGNAL') return []
  const message =
    `${transport} has the guest log in as a Keystone user, and the operator makes none. ` +
    'Use TOKEN_SIGNAL with curl_cli, or CFN_SIGNAL with the alarm_url in signal'
  return [{ property: 'signal_transport', message }]
}

function attribute({ properties: given, data, address }: ResourceData<typeof properties>, name: string): Term {
  const url = data.get('url') ?? null
  const transport = given.signal_transport
  if (name === 'signal') {
    if (transport === 'TOKEN_SIGNAL') return 'null'
    return transport === 'NO_SIGNAL' ? '{}' : derive(new Map([['alarm_url', url]]), dumps)
  }
  if (transport !== 'TOKEN_SIGNAL' || !address) return null
  const imported = name === 'token' || name === 'curl_cli' ? data.get(name) : undefined
  if (imported !== undefined) return imported
  if (name === 'token') return address.token
  if (name === 'endpoint') return url
  const headers = [
    `X-Auth-Token: ${str(address.token.value)}`,
    'Content-Type: application/json',
    'Accept: application/json',
  ]
  const command = `curl -i -X POST ${headers.map((header) => `-H '${header}'`).join(' ')} ${retryOptions({ data })}${str(reveal(url))}`
  return name === 'curl_cli' ? conceal(command) : null
}

export const waitConditionHandle = localType({
  name: 'OS::Heat::WaitConditionHandle',
  summary: 'Where guests send the signals that a wait condition counts.',
  properties,
  attributes: {
    token: 'The value of the `X-Auth-Token` header, with `TOKEN_SIGNAL`.',
    endpoint: 'The URL to POST to, with `TOKEN_SIGNAL`.',
    curl_cli: 'A command that sends a signal, with `TOKEN_SIGNAL`. Add `--data-binary` with a JSON body.',
    signal: 'JSON with an `alarm_url`, with `CFN_SIGNAL` and `TEMP_URL_SIGNAL`.',
  },
  onlyInStack: true,
  endpoint: handleEndpoint({ keys: NATIVE_KEYS }),
  needsSignalUrl: ({ signal_transport: transport }) => transport !== 'NO_SIGNAL',
  validate,
  compute: keepCommand,
  attribute,
})
