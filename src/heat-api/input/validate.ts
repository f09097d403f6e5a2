import { type Validated, validateOffline } from '../../engine/index.ts'
import type { Constraint } from '../../hot/constraints/constraints.ts'
import type { ParameterType, Scope, StackDefinition } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { ParameterSchema } from '../../hot/template/parameter-schema.ts'
import { readTemplate } from '../../hot/template/template.ts'
import { type Dict, isDict, isKnown, reveal, UNKNOWN, type Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { exact } from '../protocol/json.ts'
import type { Row } from '../protocol/query.ts'
import { dictAt, mergedEnvironment } from '../reading/environment.ts'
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
  const nested = [...(typeTree ?? [])].flatMap(([name, { expanded }]) => {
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

/** Parameters need no values here, so nothing is looked up in the cloud. Throws TemplateError. */
export async function validateTemplate(submission: Submission, limits: Limits, showsNested: boolean): Promise<Row> {
  const { input } = await submission.read()
  const { stack, typeTree } = validateOffline(input, { catalogue, limits }, Date.now())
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
