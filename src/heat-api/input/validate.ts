import { type Validated, validateOffline } from '../../engine/index.ts'
import type { Constraint } from '../../hot/constraints/constraints.ts'
import type { ParameterType, Scope, StackDefinition, StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import type { ParameterSchema } from '../../hot/template/parameter-schema.ts'
import { readTemplate } from '../../hot/template/template.ts'
import { type Dict, isDict, isKnown, reveal, UNKNOWN, type Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Caller } from '../identity/caller.ts'
import { badRequest } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import type { Query, Row } from '../protocol/query.ts'
import { dictAt, mergedEnvironment } from '../reading/environment.ts'
import { checkServed } from '../reference/availability.ts'
import type { Submission } from './prepare.ts'

const TYPES: Readonly<Record<ParameterType, string>> = {
  string: 'String',
  number: 'Number',
  comma_delimited_list: 'CommaDelimitedList',
  json: 'Json',
  boolean: 'Boolean',
}

function constraintFields(constraint: Constraint): Readonly<Record<string, Value | undefined>> {
  switch (constraint.kind) {
    case 'length':
      return { MinLength: constraint.min, MaxLength: constraint.max }
    case 'range':
      return { MinValue: constraint.min, MaxValue: constraint.max }
    case 'modulo':
      return { Step: constraint.step, Offset: constraint.offset }
    case 'allowed_values':
      return { AllowedValues: constraint.values }
    case 'allowed_pattern':
      return { AllowedPattern: constraint.pattern }
    case 'custom_constraint':
      return { CustomConstraint: constraint.name }
  }
}

/** Horizon builds its form from this. */
function parameterRow(name: string, schema: ParameterSchema, value: Value, fallback: Value): Row {
  const { type, description = '', label = name, hidden, constraints } = schema
  const fields: [string, Value | undefined][] = [
    ['Default', fallback ?? schema.default],
    ['Value', value],
    ['Tags', schema.tags],
    ...constraints.flatMap((constraint) => Object.entries(constraintFields(constraint))),
    ['ConstraintDescription', constraints.flatMap((constraint) => constraint.description ?? []).join(' ') || null],
  ]
  const present = fields.flatMap(([key, item]) =>
    item === undefined || item === null ? [] : [[key, exact(item)] as const],
  )
  return {
    Type: TYPES[type],
    Description: description,
    Label: label,
    NoEcho: String(hidden),
    ...Object.fromEntries(present),
  }
}

interface Described {
  readonly stack: StackDefinition
  readonly values: Dict
  readonly typeTree: Validated['typeTree']
}

const UNKNOWN_SCOPE: Scope = { reference: () => UNKNOWN, attribute: () => UNKNOWN, attributes: () => UNKNOWN }

function describe({ stack, values, typeTree }: Described, defaults: Dict, limits: Limits): Row {
  const schemas = stack.file ? readTemplate(stack.file, limits).parameters : []
  const parameters = [...schemas].flatMap(([name, schema]) =>
    schema ? [[name, parameterRow(name, schema, values.get(name) ?? null, defaults.get(name) ?? null)] as const] : [],
  )
  // A group's stack has no file, and its first member stands for all.
  const members = [...(typeTree ?? [])].slice(0, stack.file ? undefined : 1)
  const nested = members.flatMap(([name, { expanded }]) => {
    const resource = stack.resources.get(name)
    if (!expanded || !resource) return []
    const inner = expanded.expansion.stack
    const properties = resource.properties.evaluate(UNKNOWN_SCOPE)
    const given = [...inner.parameters].filter(
      ([key, term]) => isDict(properties) && properties.has(key) && isKnown(term),
    )
    const described = {
      stack: inner,
      values: new Map(given.map(([key, term]) => [key, reveal(term)])),
      typeTree: expanded.typeTree,
    }
    return [[name, { ...describe(described, defaults, limits), Type: resource.declaredType }] as const]
  })
  return {
    Description: stack.description ?? 'No description',
    Parameters: Object.fromEntries(parameters),
    ParameterGroups: stack.parameterGroups.length > 0 ? stack.parameterGroups : undefined,
    NestedParameters: nested.length > 0 ? Object.fromEntries(nested) : undefined,
  }
}

/** A default such as `''` for a number is a fault only if the stack gives no value, and Horizon has yet to ask for one. */
function validateBeforeValues(input: StackInput, limits: Limits): Validated {
  try {
    return validateOffline(input, { catalogue, limits }, Date.now())
  } catch (error) {
    const problems = error instanceof TemplateError ? error.problems : []
    const open = problems.flatMap(({ place }) => /^parameters\.(.+)\.default$/i.exec(place?.path ?? '')?.[1] ?? [])
    if (open.length === 0) throw error
    const parameters = new Map(open.map((name) => [name, UNKNOWN] as const))
    return validateOffline({ ...input, parameters }, { catalogue, limits }, Date.now())
  }
}

/** Heat's number for ResourceTypeUnavailable, the one error that can be ignored. */
const SERVICE_IS_MISSING = 99_001

function ignoredErrors(query: Query): number[] {
  const codes = query.text('ignore_errors')?.split(',').filter(Boolean).map(Number) ?? []
  if (!codes.every(Number.isInteger)) throw badRequest('ignore_errors must be numbers with commas between them.')
  return codes
}

/** Parameters need no values here, so nothing is looked up in the cloud. Throws TemplateError and ApiError. */
export async function validateTemplate(
  submission: Submission,
  caller: Caller,
  query: Query,
  limits: Limits,
): Promise<Row> {
  const showsNested = query.flag('show_nested')
  const needsServices = !ignoredErrors(query).includes(SERVICE_IS_MISSING)
  const { input } = await submission.read()
  const { stack, typeTree, objectTypes } = validateBeforeValues(input, limits)
  if (needsServices) for (const { type } of objectTypes) checkServed(caller, type)
  const environment = new Map(mergedEnvironment(input, limits))
  environment.delete('encrypted_param_names')
  // Heat registers each file that is used as a type under its own name.
  const files = [...stack.resources.values()].flatMap(({ declaredType: type }) =>
    /\.(yaml|template)$/.test(type) ? [[type, type] as const] : [],
  )
  environment.set('resource_registry', new Map([...files, ...dictAt(environment, 'resource_registry')]))
  const root = { stack, values: dictAt(environment, 'parameters'), typeTree: showsNested ? typeTree : undefined }
  return { ...describe(root, dictAt(environment, 'parameter_defaults'), limits), Environment: exact(environment) }
}
