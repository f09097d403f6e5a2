import type { Facade } from '../core/definition.ts'
import { followParameterPath, followPath } from './select-path.ts'
import { TemplateError } from '../core/template-error.ts'
import { quote } from '../value/quote.ts'
import { didYouMean } from '../core/suggest.ts'
import {
  conceal,
  hasSecret,
  isDict,
  isKnown,
  isList,
  MASK,
  reveal,
  Secret,
  UNKNOWN,
  type Term,
} from '../value/value.ts'
import {
  asText,
  DisabledReference,
  FunctionError,
  takesList,
  usage,
  type FunctionCall,
  type Computation,
  type Intrinsic,
} from './call.ts'

/** A message about a name that is not among `known`. A secret name gets no suggestion, which would give it away. */
export function noSuch(noun: string, name: Term, known: Iterable<string>): FunctionError {
  const isPlain = typeof name === 'string'
  const error = new FunctionError(`there is no ${noun} ${quote(name)}.${isPlain ? didYouMean(name, known) : ''}`)
  if (isPlain && noun === 'parameter') error.fault = { kind: 'unknown-parameter', name }
  return error
}

function parameter(
  { stack }: FunctionCall,
  name: Term,
  noun = 'parameter',
  known: Iterable<string> = stack.parameters.keys(),
): Term {
  if (!isKnown(name)) return UNKNOWN
  const value = stack.parameters.get(asText(reveal(name), 'the name'))
  if (value === undefined) throw noSuch(noun, name, known)
  return hasSecret(name) ? conceal(value) : value
}

export const getParam: Intrinsic = {
  evaluate(call) {
    const args = call.evaluate()
    const steps = args instanceof Secret && isList(args.value) ? args.value.map(conceal) : args
    if (!isList(steps)) return parameter(call, steps)
    const [name, ...path] = steps
    if (name === undefined) throw usage('name or [name, key or index, ...]')
    return followParameterPath(parameter(call, name), path)
  },
}

function resourceName({ stack }: FunctionCall, term: Term): string | typeof UNKNOWN {
  if (!isKnown(term)) return UNKNOWN
  const name = asText(reveal(term), 'the name of the resource')
  const enabled = stack.resources.get(name)
  if (enabled === undefined) throw noSuch('resource', term, stack.resources.keys())
  if (enabled === false) throw new DisabledReference(`the resource ${quote(term)} is left out by its condition`)
  return name
}

export const getResource: Computation = {
  reads: (call) => resourceName(call, call.evaluate()),
  evaluate(call) {
    const name = resourceName(call, call.evaluate())
    return name === UNKNOWN ? UNKNOWN : call.scope.reference(name)
  },
}

function namesResource({ args, stack }: FunctionCall): boolean {
  return typeof args === 'string' && stack.resources.has(args)
}

export const ref: Intrinsic = {
  parse({ args }) {
    if (isList(args) || isDict(args)) throw usage('name')
  },
  reads: (call) => (namesResource(call) ? resourceName(call, call.args) : undefined),
  evaluate(call) {
    if (namesResource(call)) return getResource.evaluate(call)
    const { parameters, resources } = call.stack
    return parameter(call, call.args, 'parameter or resource', keysOf(parameters, resources))
  },
}

function* keysOf(...maps: ReadonlyMap<string, unknown>[]): Generator<string> {
  for (const map of maps) yield* map.keys()
}

/** `Ref` within a condition. */
export const parameterRef: Intrinsic = { evaluate: (call) => parameter(call, call.evaluate()) }

/** Heat takes a string as a list of its characters, so one of a single character names a resource. */
function attributeOwner(call: FunctionCall): string | typeof UNKNOWN {
  return resourceName(call, typeof call.args === 'string' ? call.args : call.evaluate(0))
}

function attributeName(name: Term): string | typeof UNKNOWN {
  return isKnown(name) ? asText(reveal(name), 'the name of the attribute') : UNKNOWN
}

function attribute(call: FunctionCall, read: (resource: string, name: string, path: readonly Term[]) => Term): Term {
  const resource = attributeOwner(call)
  const given = call.evaluate(1)
  const name = attributeName(given)
  const path = call.evaluateFrom(2)
  if (resource === UNKNOWN || name === UNKNOWN) return UNKNOWN
  if (!hasSecret(given)) return read(resource, name, path)
  try {
    return conceal(read(resource, name, path))
  } catch (error) {
    // Its message would quote the name, or suggest one that is nearly the same.
    if (!(error instanceof TemplateError)) throw error
    throw new FunctionError(
      `the attribute ${MASK} cannot be read; check that the resource has an attribute of that name`,
    )
  }
}

const ATTRIBUTE_FORM = '[resource, attribute, key or index, ...]'

/** From 2014-10-16 the resource itself follows the path, which a group does for each member. */
export const getAttr: Computation = {
  parse: takesList(ATTRIBUTE_FORM, 2, Infinity),
  reads: attributeOwner,
  validate(call) {
    attributeOwner(call)
    attributeName(call.evaluate(1))
  },
  evaluate: (call) =>
    attribute(call, (resource, name, path) => {
      if (isKnown(path)) return call.scope.attribute(resource, name, path)
      call.scope.attribute(resource, name, [])
      return UNKNOWN
    }),
}

export const getAttrThenSelect: Intrinsic = {
  ...getAttr,
  evaluate: (call) =>
    attribute(call, (resource, name, path) => followPath(call.scope.attribute(resource, name, []), path)),
}

export const getAtt: Intrinsic = { ...getAttrThenSelect, parse: takesList('[resource, attribute]', 2) }

function wantsAll({ args }: FunctionCall): boolean {
  return isList(args) ? args.length > 0 && (args[1] ?? null) === null : typeof args === 'string' && args.length === 1
}

export const getAttrOrAll: Intrinsic = {
  parse(call) {
    if (!wantsAll(call)) takesList(`[resource] or ${ATTRIBUTE_FORM}`, 2, Infinity)(call)
  },
  reads: attributeOwner,
  validate(call) {
    attributeOwner(call)
    if (!wantsAll(call)) attributeName(call.evaluate(1))
  },
  evaluate(call) {
    if (!wantsAll(call)) return getAttr.evaluate(call)
    const resource = attributeOwner(call)
    return resource === UNKNOWN ? UNKNOWN : call.scope.attributes(resource)
  },
}

export const getFile: Intrinsic = {
  evaluate(call) {
    const name = call.evaluate()
    return isKnown(name) ? call.stack.readFile(name) : UNKNOWN
  },
}

/** `spellings` gives the format's name for each part. */
export function resourceFacade(spellings: Readonly<Record<string, keyof Facade>>): Intrinsic {
  const parts = new Map(Object.entries(spellings))
  function partOf(call: FunctionCall): keyof Facade | typeof UNKNOWN {
    const name = call.evaluate()
    if (!isKnown(name)) return UNKNOWN
    const part = parts.get(asText(reveal(name), 'the argument'))
    if (!part) throw new FunctionError(`the argument must be one of ${[...parts.keys()].join(', ')}`)
    return part
  }
  return {
    parse: (call) => void partOf(call),
    evaluate(call) {
      const part = partOf(call)
      if (!call.stack.facade) throw new FunctionError('only a template that implements a resource has a facade')
      return part === UNKNOWN ? UNKNOWN : call.stack.facade[part]
    },
  }
}
