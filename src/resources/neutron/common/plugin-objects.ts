import { type Blocker, Failure } from '../../../engine/model/failure.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { neutron } from '../../clients/neutron/api.ts'
import type { ListOptions } from '../../cloud/cloud.ts'
import { type HookContext, plainTerms } from '../../common/hook-context.ts'
import { fitsBesideMarker } from '../../common/marker.ts'
import { idOf, textOf } from '../../common/response.ts'
import { byName } from '../../rest/by-name.ts'
import { blockedBy, type DeleteBlocker, foreignBlockers, ignoreUnlistable } from '../../rest/delete.ts'

/** The objects of one of Neutron's service plug-ins, whose paths do not follow from their names. */
export interface PluginCollection {
  readonly extension: string
  readonly collection: string
  readonly item: string
}

type Filter = Readonly<Record<string, string | boolean>>

export function listObjects(
  context: HookContext,
  { collection, item }: PluginCollection,
  query: Filter,
  options?: ListOptions,
): Promise<JsonObject[]> {
  return neutron(context).list(collection.split('/'), `${item}s`, { ...options, query })
}

export function isDeleting({ status }: JsonObject): boolean {
  return status === 'PENDING_DELETE'
}

function asBlocker({ item }: PluginCollection, object: JsonObject): Blocker {
  return { type: item, id: idOf(object) }
}

/** The objects that match a filter, as the reason for a refused delete. */
export async function pluginBlockers(
  context: HookContext,
  kind: PluginCollection,
  query: Filter,
): Promise<DeleteBlocker[]> {
  return (await listObjects(context, kind, query)).map((each) => blockedBy(context, asBlocker(kind, each)))
}

/**
 * The objects that match a filter and are not part of this stack, for a delete that would take them along. There are few
 * of a kind, so all are listed, in one call for the deletes that run together.
 */
export async function pluginCascadeBlockers(
  context: HookContext,
  kind: PluginCollection,
  query: Filter,
): Promise<DeleteBlocker[]> {
  if (!(await neutron(context).supports(kind.extension))) return []
  const found = await listObjects(context, kind, {}, { shared: true }).catch(ignoreUnlistable)
  const matches = (object: JsonObject): boolean =>
    Object.entries(query).every(([field, value]) => object[field] === value)
  return foreignBlockers(
    context,
    found.filter((each) => matches(each) && !isDeleting(each)).map((each) => asBlocker(kind, each)),
  )
}

/** Finds an object whose description leaves no room for a marker, and cannot be completed after the create. */
export function byLongDescription(
  kind: PluginCollection,
  filter: (properties: JsonObject) => Filter,
): ReturnType<typeof byName> {
  return byName(kind.item.replaceAll('_', ' '), async (context) => {
    const properties = plainTerms(context.terms)
    const description = textOf(properties.description)
    if (fitsBesideMarker(description, context.marker)) return []
    const found = await listObjects(context, kind, { ...filter(properties), project_id: context.cloud.projectId })
    return found.filter((each) => each.description === description)
  })
}

/** Agents report at least once a minute. */
const AGENT_MINUTES = 10

/** Neutron accepts these objects even where no agent will take them. */
export async function failIfAgentIsSilent(context: HookContext, agent: string, waitedMillis: number): Promise<void> {
  if (waitedMillis < AGENT_MINUTES * 60_000) return
  throw new Failure('Rejected', `No ${agent} agent has reported on ${context.id} for ${AGENT_MINUTES} minutes.`, {
    hint: `Ask the cloud's operator whether Neutron's ${agent} agent is running.`,
  })
}
