import { timeOf } from '../protocol/json.ts'
import { link, stackUrl } from '../protocol/links.ts'
import type { Row } from '../protocol/query.ts'
import type { StackFacts } from './summary.ts'

/** A stack as a list shows it. */
export function stackRow(base: string, stack: StackFacts): Row {
  return {
    id: stack.id,
    stack_name: stack.name,
    links: [link('self', stackUrl(base, stack))],
    description: stack.description,
    stack_status: stack.status,
    stack_status_reason: stack.reason,
    creation_time: timeOf(stack.createdAt),
    updated_time: timeOf(stack.updatedAt),
    deletion_time: timeOf(stack.deletedAt),
    stack_owner: stack.owner ?? null,
    parent: stack.parent ?? null,
    stack_user_project_id: null,
    tags: stack.tags.length > 0 ? stack.tags : null,
  }
}

/** A stack as it is shown by itself, without its outputs. */
export function stackDetails(base: string, stack: StackFacts, parameters: Readonly<Record<string, string>>): Row {
  const description = stack.description || 'No description'
  return {
    ...stackRow(base, stack),
    description,
    template_description: description,
    parameters: {
      ...parameters,
      'OS::stack_id': stack.id,
      'OS::stack_name': stack.name,
      'OS::project_id': stack.projectId,
    },
    disable_rollback: stack.disableRollback,
    timeout_mins: stack.timeoutMinutes ?? null,
    notification_topics: [],
    capabilities: [],
    tags: stack.tags,
  }
}
