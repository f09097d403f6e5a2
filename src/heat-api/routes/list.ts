import { forbidden } from '../protocol/errors.ts'
import { matching, pageOf } from '../stacks/stack-list.ts'
import { stackRow } from '../stacks/stack-row.ts'
import type { ProjectStack, StackFacts } from '../stacks/summary.ts'
import { requestFor } from './find-stack.ts'
import { type Call, type Reply, type Route, route } from './route.ts'

async function nestedIn(call: Call, roots: readonly ProjectStack[]): Promise<StackFacts[]> {
  const { directory, reader } = call.services
  const nested: StackFacts[] = []
  for (const { metadata } of roots) {
    const stack = await directory.read(metadata)
    if (stack) nested.push(...(await reader.run('nestedStacks', requestFor(call, stack))))
  }
  return nested
}

async function deletedIn(
  { services }: Call,
  namespace: string | undefined,
  live: readonly ProjectStack[],
): Promise<StackFacts[]> {
  const ids = new Set(live.map(({ id }) => id))
  return (await services.deleted.list(namespace)).filter(({ id }) => !ids.has(id))
}

/** The last stack of one page may be deleted before the next is asked for. As in Heat, an unknown marker is no marker. */
async function markerOf(
  { query, namespace, services }: Call,
  stacks: readonly StackFacts[],
): Promise<StackFacts | undefined> {
  const marker = query.text('marker')
  if (marker === undefined) return undefined
  const listed = stacks.find(({ id }) => id === marker)
  return listed ?? (namespace === undefined ? undefined : services.deleted.find(namespace, marker))
}

/** As in Heat, an administrator's list has every project's stacks. */
async function select(call: Call): Promise<{ page: StackFacts[]; count: number; isGlobal: boolean }> {
  const { query, services, crossesProjects: isGlobal } = call
  if (query.flag('global_tenant') && !isGlobal)
    throw forbidden("You are not authorized to list every project's stacks.")
  const namespace = isGlobal ? undefined : call.namespace
  const hasAny = isGlobal || namespace !== undefined
  const roots = hasAny ? services.directory.list(namespace) : []
  const nested = query.flag('show_nested') ? await nestedIn(call, roots) : []
  const deleted = query.flag('show_deleted') && hasAny ? await deletedIn(call, namespace, roots) : []
  const all = [...roots, ...nested, ...deleted]
  const stacks = matching(all, query)
  return { page: pageOf(stacks, query, await markerOf(call, all)), count: stacks.length, isGlobal }
}

async function list(call: Call): Promise<Reply> {
  const { base, query, projectId } = call
  const { page, count, isGlobal } = await select(call)
  const stacks = page.map((stack) =>
    isGlobal ? { ...stackRow(base, stack), project: stack.projectId } : stackRow(base, stack),
  )
  const last = page.length === query.count('limit') ? page.at(-1) : undefined
  const next = new URLSearchParams(call.search)
  if (last) next.set('marker', last.id)
  const links = last && [{ rel: 'next', href: `${base}/v1/${encodeURIComponent(projectId)}/stacks?${next.toString()}` }]
  return { body: { stacks, links, count: query.flag('with_count') ? count : undefined } }
}

async function listDetails(call: Call): Promise<Reply> {
  const { directory, reader } = call.services
  const ids = new Set((await select(call)).page.map(({ id }) => id))
  const roots = new Map(
    directory.list(call.crossesProjects ? undefined : call.namespace).map((stack) => [stack.id, stack]),
  )
  const details: string[] = []
  for (const { metadata } of [...ids].flatMap((id) => roots.get(id) ?? [])) {
    const stack = await directory.read(metadata)
    if (stack) details.push(await reader.run('document', { ...requestFor(call, stack), document: 'details' }))
  }
  return { body: `{"stacks":[${details.join()}]}` }
}

export const listRoutes: readonly Route[] = [route('GET', '/stacks', list), route('GET', '/stacks/detail', listDetails)]
