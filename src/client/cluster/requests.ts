import { randomUUID } from 'node:crypto'
import { requestAnnotation } from '../../api/names.ts'
import type { RequestName } from '../../engine/model/desired-state.ts'
import { UserError } from '../user-error.ts'
import type { Cluster, LiveStack } from './cluster.ts'

const ANSWER_MILLIS = 60_000

export interface StackRequest {
  readonly name: RequestName
  /** The paths or the snapshot that it is about. */
  readonly subject?: string
  /** The annotation's whole value, for a request that needs no random token, such as a plan's id. */
  readonly value?: string
}

export interface RequestAnswer {
  readonly stack: LiveStack
  readonly result: string
  readonly message: string
}

/** Sets the request's annotation to a new value, and returns that value. */
export async function postRequest(
  cluster: Cluster,
  stack: LiveStack,
  { name, subject, value }: StackRequest,
): Promise<string> {
  const token = randomUUID().slice(0, 13)
  const annotationValue = value ?? (subject === undefined ? token : `${subject}@${token}`)
  await cluster.patch(stack, {}, { [requestAnnotation(name)]: annotationValue })
  return annotationValue
}

/** Posts a request and waits for the operator's answer. Throws UserError if it is refused. */
export async function sendRequest(
  cluster: Cluster,
  before: LiveStack,
  request: StackRequest,
  waitForever = false,
): Promise<RequestAnswer> {
  const value = await postRequest(cluster, before, request)
  const annotation = requestAnnotation(request.name)
  const deadline = waitForever ? undefined : AbortSignal.timeout(ANSWER_MILLIS)
  for await (const stack of cluster.watch(before, deadline)) {
    const answer = stack.status.requests?.[request.name]
    if (answer?.value === value) {
      if (answer.result === 'Refused') throw new UserError(`${request.name} was refused: ${answer.message}`)
      return { ...answer, stack }
    }
    if (stack.metadata.annotations?.[annotation] !== value) {
      throw new UserError(`someone else has changed ${annotation} before the operator answered`)
    }
  }
  if (!deadline?.aborted) throw new UserError(`${before.metadata.name} has been deleted`)
  throw new UserError(`no answer within ${ANSWER_MILLIS / 1000} s. The request stands; see status.requests later.`)
}
