import { timeOf } from '../protocol/json.ts'
import { type Query, splitStatus } from '../protocol/query.ts'
import type { StackFacts } from './summary.ts'

/** Sahara's stacks have this tag, and Heat leaves them out of lists. */
const HIDDEN_TAG = 'data-processing-cluster'

const nameOf = ({ name }: StackFacts): string[] => [name]
const statusOf = ({ status }: StackFacts): string[] => [status, splitStatus(status).progress]

/** By the name of a query parameter, the values that match a stack. */
const FILTERS: Readonly<Record<string, (stack: StackFacts) => (string | undefined)[]>> = {
  id: ({ id }) => [id],
  name: nameOf,
  stack_name: nameOf,
  status: statusOf,
  stack_status: statusOf,
  action: ({ status }) => [splitStatus(status).action],
  tenant: ({ projectId }) => [projectId],
  username: ({ owner }) => [owner],
  owner_id: ({ parent }) => [parent],
}

const SORT_KEYS = new Map<string, (stack: StackFacts) => string>([
  ['stack_name', ({ name }) => name.toLowerCase()],
  ['stack_status', ({ status }) => splitStatus(status).progress],
  ['creation_time', ({ createdAt }) => timeOf(createdAt) ?? ''],
  ['updated_time', ({ updatedAt }) => timeOf(updatedAt) ?? ''],
])

/** Heat's database compares without regard to case, and an empty value is no filter. */
function normalised(values: readonly (string | undefined)[]): string[] {
  return values.flatMap((value) => (value ? value.toLowerCase() : []))
}

function tagFilter(query: Query): (stack: StackFacts) => boolean {
  const [all, any, notAll, notAny] = ['tags', 'tags_any', 'not_tags', 'not_tags_any'].map((name) => {
    const given = normalised(query.text(name)?.split(',') ?? [])
    return given.length > 0 ? given : undefined
  })
  const showsHidden = query.flag('show_hidden')
  return (stack) => {
    const tags = normalised(stack.tags)
    const has = (tag: string): boolean => tags.includes(tag)
    const isExcluded = notAll?.every(has) === true || notAny?.some(has) === true || (!showsHidden && has(HIDDEN_TAG))
    return all?.every(has) !== false && any?.some(has) !== false && !isExcluded
  }
}

/** A stack must have one of the values of each filter that is given. */
export function matching(stacks: readonly StackFacts[], query: Query): StackFacts[] {
  const filters = Object.entries(FILTERS).flatMap(([name, valuesOf]) => {
    const wanted = normalised(query.all(name))
    const matches = (stack: StackFacts): boolean => normalised(valuesOf(stack)).some((value) => wanted.includes(value))
    return wanted.length > 0 ? [matches] : []
  })
  return stacks.filter(tagFilter(query)).filter((stack) => filters.every((matches) => matches(stack)))
}

/**
 * The stacks that sort after `marker`, which need not be among them, up to the limit. As in Heat, an unknown sort key is
 * passed over, and the default direction is ascending with a key and newest first without.
 */
export function pageOf(stacks: readonly StackFacts[], query: Query, marker: StackFacts | undefined): StackFacts[] {
  const given = query.all('sort_keys').flatMap((name) => SORT_KEYS.get(name) ?? [])
  const isAscending = query.text('sort_dir') === undefined ? given.length > 0 : query.isAscending
  const keyOf = (stack: StackFacts): string =>
    [...given.map((key) => key(stack)), timeOf(stack.createdAt), stack.id].join('\0')
  const isBefore = (a: string, b: string): boolean => (isAscending ? a < b : a > b)
  const start = marker && keyOf(marker)
  return stacks
    .map((stack) => ({ stack, key: keyOf(stack) }))
    .filter(({ key }) => start === undefined || isBefore(start, key))
    .sort((a, b) => (isBefore(a.key, b.key) ? -1 : 1))
    .slice(0, query.count('limit'))
    .map(({ stack }) => stack)
}
