import type { StackRequest } from '../reading/stack-view.ts'
import { forbidden, notFound, notSupported } from '../protocol/errors.ts'
import { UUID } from '../stacks/names.ts'
import type { LiveStack, ProjectStack, StackFacts } from '../stacks/summary.ts'
import type { Call } from './route.ts'

/** A stack that a URL names. A nested one has the HeatStack of its root, and a deleted one has none. */
export type FoundStack = { readonly facts: StackFacts } & (
  | { readonly stack: LiveStack; readonly path: string }
  | { readonly stack?: undefined }
)

export type ExistingStack = FoundStack & { readonly stack: LiveStack }

export function requestFor(
  { caller, base, queryFields: query, parts }: Call,
  stack: LiveStack,
  path = '',
): StackRequest {
  const { metadata, object } = stack
  return { caller, base, query, parts, path, stack: { ...stack, object: { metadata, spec: object.spec } } }
}

async function findNested(
  call: Call,
  candidates: readonly ProjectStack[],
  matches: (nested: StackFacts) => boolean,
): Promise<FoundStack | undefined> {
  const { directory, reader } = call.services
  for (const { metadata } of candidates) {
    const stack = await directory.read(metadata)
    const facts = stack && (await reader.run('nestedStacks', requestFor(call, stack))).find(matches)
    if (stack && facts) return { stack, facts, path: facts.path }
  }
  return undefined
}

const isAround = (root: ProjectStack, name: string): boolean => name.startsWith(`${root.name}-`)

async function byId(call: Call, id: string): Promise<FoundStack | undefined> {
  const { namespace, crossesProjects, services, parts } = call
  const stack = await services.directory.byId(namespace, id, crossesProjects)
  if (stack) return { stack, facts: stack, path: '' }
  const deleted = namespace === undefined ? undefined : await services.deleted.find(namespace, id)
  if (deleted) return { facts: deleted }
  const roots =
    namespace === undefined && !crossesProjects ? [] : services.directory.list(crossesProjects ? undefined : namespace)
  // A status may be behind the state, or leave resources out.
  const likely = roots.filter((root) => root.ids.has(id))
  const others = roots.filter(
    (root) => !root.ids.has(id) && root.hasMore && (parts.id === undefined || root.name[0] === parts.name?.[0]),
  )
  return findNested(call, [...likely, ...others], (nested) => nested.id === id)
}

async function byName(call: Call, name: string): Promise<FoundStack | undefined> {
  const { namespace, services } = call
  if (namespace === undefined) return undefined
  const stack = await services.directory.byName(namespace, name)
  if (stack) return { stack, facts: stack, path: '' }
  return findNested(
    call,
    services.directory.list(namespace).filter((root) => isAround(root, name)),
    (nested) => nested.name === name,
  )
}

/** By the name and id in the route, or by the one text that may be either. Throws ApiError. */
export async function findStack(call: Call): Promise<FoundStack> {
  const { name = '', id } = call.parts
  const key = id ?? name
  const found =
    (UUID.test(key) ? await byId(call, key) : undefined) ?? (id === undefined ? await byName(call, name) : undefined)
  if (!found || (id !== undefined && found.facts.name !== name)) throw notFound('Stack', name)
  return found
}

export async function findExisting(call: Call): Promise<ExistingStack> {
  const found = await findStack(call)
  if (!found.stack) throw notFound('Stack', found.facts.name)
  return found
}

/** A stack whose resources the caller may signal or mark. Throws ApiError. */
export async function findOwn(call: Call): Promise<ExistingStack> {
  const found = await findExisting(call)
  if (!found.stack.command) {
    const { namespace, name } = found.stack.metadata
    throw forbidden(
      `The stack is the HeatStack ${namespace}/${name}, which was not made through this API, so it is read-only here.`,
    )
  }
  return found
}

/** A stack that takes commands. Throws ApiError. */
export async function findRoot(call: Call): Promise<LiveStack> {
  const { stack, path } = await findOwn(call)
  if (path !== '') throw notSupported(`A nested stack changes only with its root stack, ${stack.name}.`)
  return stack
}
