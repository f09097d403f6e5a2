import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { JsonError } from '../../hot/value/json.ts'
import { stringAt, type Value } from '../../hot/value/value.ts'
import type { KubeClient } from '../../kube/client.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { BODY_BYTES } from '../../signals/endpoint.ts'
import { HttpError } from '../../signals/http-error.ts'
import { Inbox } from '../../signals/inbox.ts'
import { parseBody } from '../../signals/message.ts'
import { InboxSecret } from '../../store/inbox-secret.ts'
import { ApiError, badRequest, notSupported, unavailable } from '../protocol/errors.ts'
import { requestedMember } from './resources.ts'
import type { StackView } from './stack-view.ts'

/** How long a caller waits for the stack to act on its signal, so that its next request sees the effect. */
const EFFECT = { polls: 100, millis: 50 }

/** A signal that asks to clear a hook is a request to the HeatStack, which the serving thread makes. */
export interface HookToClear {
  readonly path: string
  readonly hook: string
}

function parse(body: Buffer): Value {
  if (body.length > BODY_BYTES)
    throw new ApiError(413, 'RequestLimitExceeded', `A signal may have up to ${BODY_BYTES} bytes.`)
  try {
    return parseBody(body)
  } catch (error) {
    throw error instanceof JsonError ? badRequest(`The signal is not JSON: ${error.message}`) : error
  }
}

/** Puts a signal in the stack's inbox, as the operator's signal endpoint does. Throws ApiError. */
export async function signalResource(
  view: StackView,
  client: KubeClient,
  text: string,
): Promise<HookToClear | undefined> {
  const { path, type, status } = await requestedMember(view)
  const body = Buffer.from(text)
  const value = parse(body)
  const hook = stringAt(value, 'unset_hook')
  if (hook !== undefined) return { path, hook }

  const address = view.opened.stored.signalAddress(path, catalogue)
  if (!address?.takesSignals)
    throw new ApiError(400, 'ResourceActionNotSupported', `signal is not supported for resource ${path} (${type}).`)
  const problem = address.check(value)
  if (problem !== undefined) throw badRequest(`${path} refuses this signal: ${problem}`)
  const [inbox, id] = [new InboxSecret(client, view.request.stack.metadata), randomUUID()]
  await new Inbox(inbox).post(address.token, body, { id }).catch((error: unknown) => {
    throw error instanceof HttpError ? unavailable(error.message) : error
  })
  for (let poll = 0; poll < EFFECT.polls && (await inbox.read())?.entries.has(id); poll++) await sleep(EFFECT.millis)
  // The engine has recorded that it did not act on the signal.
  if (status === 'SUSPEND_COMPLETE' && /(ScalingPolicy|::Workflow)$/.test(type))
    throw notSupported('Signal resource during SUSPEND is not supported.')
  return undefined
}
