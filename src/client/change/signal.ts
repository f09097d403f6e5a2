import { InboxSecret } from '../../store/inbox-secret.ts'
import { JsonError } from '../../hot/value/json.ts'
import type { Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { BODY_BYTES } from '../../signals/endpoint.ts'
import { Inbox } from '../../signals/inbox.ts'
import { parseBody } from '../../signals/message.ts'
import { UserError } from '../user-error.ts'
import { readStackDetails } from '../inspect/stack-details.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { resourceAt } from '../paths.ts'

const TIMEOUT_MILLIS = 5000

function parse(body: Buffer): Value {
  if (body.length > BODY_BYTES) throw new UserError(`a signal may have up to ${BODY_BYTES} bytes`)
  try {
    return parseBody(body)
  } catch (error) {
    throw error instanceof JsonError ? new UserError(`the data is not JSON: ${error.message}`) : error
  }
}

/** Writes the signal to the stack's inbox, as the signal endpoint does, because that may not be reachable from here. */
export async function sendSignal(cluster: Cluster, stack: LiveStack, path: string, text: string): Promise<void> {
  const body = Buffer.from(text)
  const value = parse(body)
  const { state, whyNoState, resources } = await readStackDetails(cluster, stack)
  if (whyNoState)
    throw new UserError(`a signal needs the resource's token, which is in the stack's state. ${whyNoState}`)
  const { type } = resourceAt(resources, path)
  const address = state?.signalAddress(path, catalogue)
  if (!address?.takesSignals) {
    const advice = type.endsWith('WaitCondition') ? '; signal its handle' : ''
    throw new UserError(`${path} (${type}) takes no signals${advice}`)
  }
  const problem = address.check(value)
  if (problem !== undefined) throw new UserError(`${path} refuses this signal: ${problem}`)
  await new Inbox(new InboxSecret(cluster.client, stack.metadata))
    .post(address.token, body, { timeoutMillis: TIMEOUT_MILLIS })
    .catch((error: Error) => {
      throw new UserError(`the signal was not stored: ${error.message}`)
    })
}
