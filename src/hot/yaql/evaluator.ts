import { RegexError } from '../regex/index.ts'
import { type Datum, isCollection, limited, YaqlDict, Opaque, Rule, stream, typeName } from './types/datum.ts'
import { dispatch } from './calls/dispatch.ts'
import { fail, YaqlError } from './types/error.ts'
import { nested } from './types/budget.ts'
import type { Arguments, Node } from './syntax/parser.ts'
import { type YaqlScope, Deferred } from './calls/scope.ts'
import { checkSize } from './types/size.ts'

/** Runs a task, giving its failure a position unless it has one. */
export function located<T>(position: number, task: () => T): T {
  try {
    return task()
  } catch (error) {
    if (error instanceof YaqlError) error.position ??= position
    if (error instanceof RegexError) throw new YaqlError(`regular expression: ${error.message}`, 'other', position)
    // The stack, a string or a bigint has outgrown what V8 allows.
    if (error instanceof RangeError) throw new YaqlError('a value is too large or too deep', 'limit', position)
    throw error
  }
}

function defer(args: Arguments): (Deferred | undefined)[] {
  return args.map((node) => node && new Deferred(node, evaluate))
}

function readMember(owner: Datum, name: string, position: number): Datum {
  if (isCollection(owner)) {
    const read = (item: Datum): Datum => located(position, () => readMember(item, name, position))
    return stream(Iterator.from(limited(owner)).map(read))
  }
  const value = owner instanceof YaqlDict ? owner.get(name) : owner instanceof Opaque ? owner.property(name) : undefined
  if (value !== undefined) return checkSize(value)
  return fail(
    owner instanceof YaqlDict ? `the dict has no key "${name}"` : `cannot read "${name}" of ${typeName(owner)}`,
  )
}

function evaluateMember(node: Extract<Node, { kind: 'member' }>, scope: YaqlScope): Datum {
  const owner = evaluate(node.owner, scope)
  const { member } = node
  if (owner === null && node.nullSafe) return null
  return located(member.position, () => {
    if (member.kind === 'word') return readMember(owner, member.value, member.position)
    if (member.kind !== 'call') return fail('expected a name or a method call after "."', 'no-overload')
    return dispatch({ name: member.name, args: [owner, ...defer(member.args)], isMethod: true }, scope)
  })
}

function compute(node: Node, scope: YaqlScope): Datum {
  if (node.kind === 'constant' || node.kind === 'word') return node.value
  if (node.kind === 'variable') return scope.variable(node.name)
  if (node.kind === 'group') return evaluate(node.inner, scope)
  if (node.kind === 'rule') return new Rule([evaluate(node.source, scope), evaluate(node.destination, scope)])
  if (node.kind === 'member') return evaluateMember(node, scope)
  return dispatch({ name: node.name, args: defer(node.args), isMethod: false }, scope)
}

export function evaluate(node: Node, scope: YaqlScope): Datum {
  return located(node.position, () => nested(() => compute(node, scope)))
}
