import { dumps } from '../../hot/value/json.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Dict } from '../../hot/value/value.ts'
import { type CloudFailure, hasStatus } from '../cloud/cloud-failure.ts'
import type { HookContext } from '../common/hook-context.ts'
import { mistral, workflowField } from './api.ts'

interface ExecutionRequest {
  /** Mistral starts only one execution with an id, so the request is safe to repeat. */
  readonly id: string
  readonly workflow: string
  readonly description: string
  readonly input: Dict
  readonly params: Dict
}

export function startExecution(context: HookContext, request: ExecutionRequest): Promise<JsonObject> {
  const { id, workflow, description, input, params } = request
  const body = { id, ...workflowField(workflow), description, input: dumps(input), params: dumps(params) }
  return mistral(context).post(['executions'], body, { idempotent: true })
}

/** Whether an error of `startExecution` means that nothing has started, and that a repeat would not help. */
export function isRefusal(error: unknown): error is CloudFailure {
  return hasStatus(error, 400, 403, 404, 409, 413) && !error.details.uncertain
}

export function hasEnded({ state }: JsonObject): boolean {
  return state === 'SUCCESS' || state === 'ERROR' || state === 'CANCELLED'
}
