import { badRequest, forbidden } from '../protocol/errors.ts'
import { timeOf } from '../protocol/json.ts'
import { type Filters, type Query, splitStatus } from '../protocol/query.ts'
import { stackRow } from '../stacks/stack-row.ts'
import type { ProjectStack, StackFacts } from '../stacks/summary.ts'
import { requestFor } from './find-stack.ts'
import { type Call, type Reply, type Route, route } from './route.ts'

/** Sahara's stacks have this tag, and Heat leaves them out of lists. */
const HIDDEN_TAG = 'data-processing-cluster'

const FILTERS: Filters<StackFacts> = {
  id: ({ id }) => id,
  name: ({ name }) => name,
  action: ({ status }) => splitStatus(status).action,
  tenant: ({ projectId }) => projectId,
  username: ({ owner }) => owner,
  owner_id: ({ parent }) => parent,
}

const SORT_KEYS = new Map<string, (stack: StackFacts) => string>([
  ['stack_name', ({ name }) => name.toLowerCase()],
  ['stack_status', ({ status }) => splitStatus(status).progress],
  ['creation_time', ({ createdAt }) => timeOf(createdAt) ?? ''],
  ['updated_time', ({ updatedAt }) => timeOf(updatedAt) ?? ''],
])

function matching(stacks: readonly StackFacts[], query: Query): StackFacts[] {
  const [all, any, notAll, notAny] = ['tags', 'tags_any', 'not_tags', 'not_tags_any'].map((name) =>
    query.text(name)?.split(','),
  )
  const statuses = query.all('status')
  const showsHidden = query.flag('show_hidden')
  return query.filter(stacks, FILTERS).filter(({ tags, status }) => {
    const has = (tag: string): boolean => tags.includes(tag)
    const isTagged = all?.every(has) !== false && any?.some(has) !== false && !notAll?.every(has) && !notAny?.some(has)
    const hasStatus =
      statuses.length === 0 || statuses.includes(status) || statuses.includes(splitStatus(status).progress)
    return isTagged && hasStatus && (showsHidden || !has(HIDDEN_TAG))
  })
}

function sorted(stacks: readonly StackFacts[], query: Query): StackFacts[] {
  const keys = [...query.all('sort_keys'), 'creation_time'].map((name) => {
    const key = SORT_KEYS.get(name)
    if (!key) throw badRequest(`Stacks can be sorted by ${[...SORT_KEYS.keys()].join(', ')}.`)
    return key
  })
  const direction = query.isAscending ? 1 : -1
  const keyed = stacks.map((stack) => ({ stack, key: [...keys.map((key) => key(stack)), stack.id].join('\0') }))
  return keyed.sort((a, b) => (a.key < b.key ? -direction : direction)).map(({ stack }) => stack)
}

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
  const stacks = sorted(matching([...roots, ...nested, ...deleted], query), query)
  return { page: query.page(stacks, ({ id }) => id), count: stacks.length, isGlobal }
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
