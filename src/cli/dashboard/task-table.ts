import { checkDraft } from './drafts/check.ts'
import { openDraft } from './drafts/open.ts'
import { planDraft, submitDraft } from './drafts/submit.ts'
import { planWithValues } from './drafts/waiting-plan.ts'
import type { Session } from './session/session.ts'
import { type Answer, answerOf, failure, type Task } from './session/task.ts'
import { act, consequences } from './tasks/actions.ts'
import { credentials } from './tasks/credentials.ts'
import { files } from './tasks/files.ts'
import { resourceType, resourceTypes, templateVersions } from './tasks/reference.ts'
import { resource, resourceAttributes } from './tasks/resource.ts'
import { events, operatorAbsence, parameters, stack, timeline } from './tasks/stack.ts'

/** These validate or plan, so they run on a thread of their own. */
export const DRAFT_TASKS = { openDraft, checkDraft, planDraft, submitDraft, planWithValues }

const TASKS = {
  ...DRAFT_TASKS,
  stack,
  events,
  timeline,
  parameters,
  files,
  operatorAbsence,
  resource,
  resourceAttributes,
  consequences,
  act,
  credentials,
  resourceTypes,
  resourceType,
  templateVersions,
}

/** All that the pages can ask for. They take their types from it. */
export type Tasks = typeof TASKS

const BY_NAME = new Map<string, Task<unknown, unknown>>(Object.entries(TASKS))

export async function runTask(session: Session, name: string, input: unknown): Promise<Answer> {
  const task = BY_NAME.get(name)
  return task ? answerOf(session, task, input) : failure(404, 'there is no such task')
}
