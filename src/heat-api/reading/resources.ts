import type { ResourceRecord, StackGraph } from '../../engine/index.ts'
import { childPath, nameOf, parentPath } from '../../engine/model/path.ts'
import { isDict } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { stackUrl as signalBase } from '../../signals/address.ts'
import { resourceNotFound } from '../protocol/errors.ts'
import { exact, timeOf } from '../protocol/json.ts'
import { link, resourceUrl, stackUrl } from '../protocol/links.ts'
import { type Filters, type Row, splitStatus } from '../protocol/query.ts'
import type { StackView } from './stack-view.ts'

/** Asking Nova for these opens a console for whoever has the URL. */
const ON_REQUEST_ONLY = ['console_urls']
export const NOT_STARTED = 'INIT_COMPLETE'

/** A resource that has a record, or that only its template has so far. */
export interface Member {
  readonly path: string
  readonly type: string
  readonly status: string
  readonly reason: string
  readonly description?: string
  readonly requiredBy: readonly string[]
  readonly record?: ResourceRecord
}

function membersAt(view: StackView, graph: StackGraph | undefined, path: string): Member[] {
  const members = new Map<string, Member>()
  for (const declared of graph?.outline(path)?.members ?? [])
    members.set(declared.path, { ...declared, status: NOT_STARTED, reason: '' })
  for (const record of view.opened.membersOf(path)) {
    const { description, requiredBy = [] } = members.get(record.path) ?? {}
    members.set(record.path, {
      path: record.path,
      type: record.type,
      description,
      requiredBy,
      record,
      ...view.statusOf(record),
    })
  }
  return [...members.values()]
}

/** The resource that the route names. Throws ApiError. */
export async function requestedMember(view: StackView): Promise<Member> {
  const { path, parts } = view.request
  const wanted = childPath(path, parts.resource ?? '')
  const member = membersAt(view, await view.opened.graph(), path).find((each) => each.path === wanted)
  if (!member) throw resourceNotFound(parts.resource ?? '', view.facts.name)
  return member
}

function resourceRow(view: StackView, { path, type, status, reason, requiredBy, record }: Member): Row {
  const { base, stack } = view.request
  const [name, around] = [nameOf(path), parentPath(path)]
  const url = stackUrl(base, view.identityAt(around))
  const nested =
    record?.kind === 'composite' && record.physicalId ? [link('nested', stackUrl(base, view.identityAt(path)))] : []
  const createdAt = record?.createdAt ?? stack.createdAt
  return {
    resource_name: name,
    logical_resource_id: name,
    physical_resource_id: record?.physicalId ?? '',
    resource_type: type,
    resource_status: status,
    resource_status_reason: reason,
    creation_time: timeOf(createdAt),
    updated_time: timeOf(record?.updatedAt ?? createdAt),
    required_by: requiredBy,
    links: [link('self', resourceUrl(url, name)), link('stack', url), ...nested],
    parent_resource: around === '' ? undefined : nameOf(around),
  }
}

/** An attribute that cannot be read is null, as in Heat. */
async function detailsOf(view: StackView, graph: StackGraph | undefined, member: Member): Promise<Row> {
  const usual = graph?.attributeNames(member.path).filter((name) => !ON_REQUEST_ONLY.includes(name)) ?? []
  const asked = view.query.all('with_attr')
  const resolved = await graph?.attributes(member.path, [...new Set([...usual, 'show', ...asked])])
  const valueOf = (name: string): [string, unknown] => [name, exact(resolved?.values.get(name) ?? null)]
  // Heat gives the cloud's own description of an object, if its type has one.
  const shown = resolved?.values.get('show')
  const own = isDict(shown) ? [...shown].map(([name, value]) => [name, exact(value)] as const) : []
  const attributes = Object.fromEntries([...usual.map(valueOf), ...own, ...asked.map(valueOf)])
  return { ...resourceRow(view, member), description: member.description ?? '', attributes }
}

const FILTERS: Filters<Member> = {
  name: ({ path }) => nameOf(path),
  type: ({ type }) => type,
  action: ({ status }) => splitStatus(status).action,
  status: ({ status }) => splitStatus(status).progress,
  id: ({ path }) => nameOf(path),
  physical_resource_id: ({ record }) => record?.physicalId,
}

export async function listResources(view: StackView): Promise<Row[]> {
  const { query, opened, request } = view
  query.refuseOthers([...Object.keys(FILTERS), 'nested_depth', 'with_detail'])
  const graph = await opened.graph()
  const within = (path: string, depth: number): Member[] => {
    const members = membersAt(view, graph, path)
    const nested = depth > 0 ? members.filter(({ record }) => record?.kind === 'composite') : []
    return [...members, ...nested.flatMap((member) => within(member.path, depth - 1))]
  }
  const members = query.filter(within(request.path, query.nestedDepth), FILTERS)
  if (!query.flag('with_detail')) return members.map((member) => resourceRow(view, member))
  const connected = await opened.graphFor(request.caller)
  return Promise.all(members.map((member) => detailsOf(view, connected, member)))
}

export async function showResource(view: StackView): Promise<Row> {
  const member = await requestedMember(view)
  return detailsOf(view, await view.opened.graphFor(view.request.caller), member)
}

/** For a server that takes deployments, this is what its agent gets. */
export function metadataAt({ opened, request }: StackView, path: string, signalUrl: string | undefined): unknown {
  const { stored, isClear } = opened
  const contents = isClear ? stored.unmaskedResource(path) : undefined
  if (!contents) return exact(stored.metadata(path) ?? new Map())
  const served = stored
    .signalAddress(path, catalogue, signalUrl && signalBase(signalUrl, request.stack.metadata))
    ?.serve()
  const parts = [contents.metadata, contents.data.get('signals')].filter(isDict)
  return exact(served ?? new Map(parts.flatMap((part) => [...part])))
}
