import { InboxSecret } from '../../store/inbox-secret.ts'
import { SignalRouter } from '../../engine/state/signal-router.ts'
import { JsonError } from '../../hot/value/json.ts'
import { decodeDocument } from '../../hot/value/encoding.ts'
import type { Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { BODY_BYTES } from '../../signals/endpoint.ts'
import { Inbox } from '../../signals/inbox.ts'
import { parseBody } from '../../signals/message.ts'
import { UserError } from '../user-error.ts'
import { decodeLocal } from '../../cli/files/decode.ts'
import { readBytes } from '../../cli/files/read.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { resourceAt } from '../paths.ts'

const PATIENCE_MILLIS = 5000

export async function readBody(file: string): Promise<string> {
  const bytes = await readBytes(file).catch((error: Error) => {
    throw new UserError(`cannot read ${file}: ${error.message}`)
  })
  return decodeLocal(file, decodeDocument, bytes)
}

function parse(body: Buffer): Value {
  if (body.length > BODY_BYTES) throw new UserError(`a signal may have up to ${BODY_BYTES} bytes`)
  try {
    return parseBody(body)
  } catch (error) {
    throw error instanceof JsonError ? new UserError(`the data is not JSON: ${error.message}`) : error
  }
}

/** Through the stack's inbox, as the signal endpoint does it: that endpoint may be out of this machine's reach. */
export async function sendSignal(cluster: Cluster, stack: LiveStack, path: string, text: string): Promise<void> {
  const body = Buffer.from(text)
  const value = parse(body)
  const { state, whyNoState, resources } = await cluster.details(stack)
  if (whyNoState)
    throw new UserError(`a signal needs the resource's token, which is in the stack's state. ${whyNoState}`)
  const { type } = resourceAt(resources, path)
  const token = state?.at(state.secrets.realPath(path)).at(-1)?.token
  const line = state && token ? new SignalRouter({ state, catalogue, signalUrl: undefined }).open(token) : undefined
  if (!token || !line?.takesSignals) {
    const advice = type.endsWith('WaitCondition') ? '; signal its handle' : ''
    throw new UserError(`${path} (${type}) takes no signals${advice}`)
  }
  const fault = line.check(value)
  if (fault !== undefined) throw new UserError(`${path} refuses this signal: ${fault}`)
  await new Inbox(new InboxSecret(cluster.client, stack.metadata))
    .post(token, body, PATIENCE_MILLIS)
    .catch((error: Error) => {
      throw new UserError(`the signal was not stored: ${error.message}`)
    })
}
