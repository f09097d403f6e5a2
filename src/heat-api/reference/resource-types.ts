import type { PropertyConstraint, PropertySpec, ResourceType, Schema } from '../../engine/index.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { compileRegex, matchesWhole, RegexError } from '../../hot/regex/index.ts'
import { Registry } from '../../hot/template/registry.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { successorOf } from '../../resources/heat/retired.ts'
import { type Caller, isAdmin } from '../identity/caller.ts'
import { ApiError, badRequest, forbidden, notFound } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import type { Query, Row } from '../protocol/query.ts'
import { checkServed, isAvailableTo, isForAdmins } from './availability.ts'

const SUPPORT_STATUSES = ['UNKNOWN', 'SUPPORTED', 'DEPRECATED', 'UNSUPPORTED', 'HIDDEN']

type AnyType = ResourceType<unknown>

/** Heat still lists these. The other types that it has retired work, and are left out of lists. */
const DEPRECATED = new Set(['OS::Aodh::Alarm', 'OS::Glance::Image'])

/** Knows the old names of types, such as `OS::Quantum::Net`. */
const STOCK_REGISTRY = new Registry(new Map(), new Map(), (name) => catalogue.types.has(name))

function supportOf({ name }: AnyType): string {
  if (successorOf(name) === undefined) return 'SUPPORTED'
  return DEPRECATED.has(name) ? 'DEPRECATED' : 'HIDDEN'
}

/** A pattern comes from the caller, so it runs under the limits of a template's. */
function startsLike(pattern: string | undefined): (name: string) => boolean {
  if (pattern === undefined) return () => true
  const regex = compileRegex(`(?:${pattern}).*`)
  return (name) => matchesWhole(regex, name, DEFAULT_LIMITS)
}

export function listResourceTypes(caller: Caller, query: Query): unknown[] {
  const status = query.text('support_status')
  if (status !== undefined && !SUPPORT_STATUSES.includes(status))
    throw new ApiError(400, 'Invalid', `support_status must be one of ${SUPPORT_STATUSES.join(', ')}.`)
  if (query.text('version') !== undefined)
    throw badRequest("Types cannot be filtered by Heat's release, because this is not Heat.")
  try {
    const isNamed = startsLike(query.text('name'))
    const types = [...catalogue.types.values()]
      .filter((type) => supportOf(type) !== 'HIDDEN' && supportOf(type) === (status ?? supportOf(type)))
      .filter(({ name }) => isAvailableTo(caller, name) && isNamed(name))
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    return types.map(({ name, summary }) =>
      query.flag('with_description') ? { resource_type: name, description: summary } : name,
    )
  } catch (error) {
    throw error instanceof RegexError
      ? badRequest(`The name is not a usable regular expression: ${error.message}`)
      : error
  }
}

/** Throws ApiError. */
export function typeNamed(caller: Caller, name: string): AnyType {
  const resolved = STOCK_REGISTRY.resolve(name, '')
  const type = resolved.kind === 'builtin' ? catalogue.types.get(resolved.name) : undefined
  if (!type) throw notFound('Resource Type', name)
  if (isForAdmins(type.name) && !isAdmin(caller)) throw forbidden(`You are not authorized to use ${name}.`)
  checkServed(caller, type.name)
  return { ...type, name }
}

export function shownProperties(schema: Schema): [string, PropertySpec][] {
  return Object.entries(schema).flatMap(([name, { spec }]) => (spec.support === 'HIDDEN' ? [] : [[name, spec]]))
}

export function shownAttributes({ attributes }: AnyType): [name: string, description: string][] {
  const own = Object.entries(attributes).flatMap(([name, spec]): [string, string][] =>
    typeof spec === 'string' ? [[name, spec]] : spec.support === 'HIDDEN' ? [] : [[name, spec.description]],
  )
  return [...own, ['show', 'Everything that the cloud says of it.']]
}

/** A constraint as HOT writes it. */
export function constraintRow(constraint: PropertyConstraint): Row {
  switch (constraint.kind) {
    case 'allowed_values':
      return { allowed_values: exact(constraint.values) }
    case 'allowed_pattern':
      return { allowed_pattern: constraint.pattern }
    case 'custom_constraint':
      return { custom_constraint: constraint.name }
    case 'range':
    case 'length':
      return { [constraint.kind]: { min: constraint.min, max: constraint.max } }
  }
}

function propertyRow(spec: PropertySpec): Row {
  const { type, description, required = false, updatable = false, immutable = false, constraints, items, schema } = spec
  return {
    type,
    description,
    required,
    update_allowed: updatable,
    immutable,
    default: spec.default === undefined ? undefined : exact(spec.default),
    constraints: constraints.length > 0 ? constraints.map(constraintRow) : undefined,
    schema: items ? { '*': propertyRow(items) } : schema && propertyRows(schema),
  }
}

function propertyRows(schema: Schema): Row {
  return Object.fromEntries(shownProperties(schema).map(([name, spec]) => [name, propertyRow(spec)]))
}

export function showResourceType(type: AnyType, query: Query): Row {
  const successor = successorOf(type.name)
  const message = type.warning ?? (successor ? `Use ${successor}.` : null)
  return {
    resource_type: type.name,
    description: query.flag('with_description') ? type.summary : undefined,
    properties: propertyRows(type.properties),
    attributes: Object.fromEntries(shownAttributes(type).map(([name, description]) => [name, { description }])),
    support_status: { status: supportOf(type), message, version: null, previous_status: null },
  }
}
