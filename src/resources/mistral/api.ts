import { JsonError, loads } from '../../hot/value/json.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { type Dict, isDict } from '../../hot/value/value.ts'
import type { Api } from '../cloud/cloud.ts'
import { type HookContext, plainTerms } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { isUuid } from '../common/uuid.ts'

export function mistral(context: HookContext): Api {
  return context.cloud.api('workflow', context)
}

/** The field by which a request names a workflow. */
export function workflowField(nameOrId: string): JsonObject {
  return { [isUuid(nameOrId) ? 'workflow_id' : 'workflow_name']: nameOrId }
}

/** Mistral gives a map as JSON in a string. Empty for anything else. */
export function dictIn(field: Json | undefined): Dict {
  try {
    return [loads(textOf(field))].find(isDict) ?? new Map()
  } catch (error) {
    if (error instanceof JsonError) return new Map()
    throw error
  }
}

/**
 * The project's own item of this name. A GET by name may give another project's public one instead, or to an
 * administrator any project's.
 */
export async function findNamed(
  context: HookContext,
  collection: 'workflows' | 'cron_triggers',
  name: string,
): Promise<JsonObject | undefined> {
  const found = await mistral(context).list([collection], collection, { query: { name: `eq:${name}` } })
  return found.find((each) => each.name === name && isOwn(context, each))
}

export function isOwn({ cloud }: HookContext, { project_id, namespace }: JsonObject): boolean {
  return project_id === cloud.projectId && !namespace
}

/** Mistral refuses a name with a space in it. The end of a generated name is what makes it unique. */
export function nameOf({ terms, physicalName }: HookContext): string {
  return textOf(plainTerms(terms).name) || physicalName.replaceAll(/\s/g, '-').slice(-200)
}
