import type { PropertyConstraint, PropertySpec, ResourceType } from '../../engine/index.ts'
import { badRequest } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import type { Row } from '../protocol/query.ts'
import { constraintRow, shownAttributes, shownProperties } from './resource-types.ts'

/** The type of the parameter that stands for a property, in HOT and in CloudFormation. */
const PARAMETER_TYPES: Readonly<Record<PropertySpec['type'], readonly [hot: string, cfn: string]>> = {
  string: ['string', 'String'],
  integer: ['number', 'Number'],
  number: ['number', 'Number'],
  boolean: ['boolean', 'Boolean'],
  list: ['comma_delimited_list', 'CommaDelimitedList'],
  map: ['json', 'Json'],
  any: ['json', 'Json'],
}

/** A comma-delimited list would turn maps into text. */
function parameterTypes({ type, items }: PropertySpec): readonly [hot: string, cfn: string] {
  return PARAMETER_TYPES[items?.type === 'map' ? 'map' : type]
}

function cfnConstraint(constraint: PropertyConstraint): Row {
  switch (constraint.kind) {
    case 'allowed_values':
      return { AllowedValues: exact(constraint.values) }
    case 'allowed_pattern':
      return { AllowedPattern: constraint.pattern }
    case 'range':
      return { MinValue: constraint.min, MaxValue: constraint.max }
    case 'length':
      return { MinLength: constraint.min, MaxLength: constraint.max }
    case 'custom_constraint':
      return {}
  }
}

/** Custom constraints are left to the property, because a parameter cannot name all that a property can. */
function hotConstraints({ constraints }: PropertySpec): Row[] | undefined {
  const rows = constraints.filter(({ kind }) => kind !== 'custom_constraint').map(constraintRow)
  return rows.length > 0 ? rows : undefined
}

/** A template with one resource of the type, whose properties are parameters and whose attributes are outputs. */
export function templateFor(type: ResourceType<unknown>, format = 'cfn'): Row {
  if (format !== 'hot' && format !== 'cfn') throw badRequest('template_type must be cfn or hot.')
  const name = type.name.replace(/^.*::/, '')
  const byProperty = (value: (key: string, spec: PropertySpec) => unknown): Row =>
    Object.fromEntries(shownProperties(type.properties).map(([key, spec]) => [key, value(key, spec)]))
  const byAttribute = (value: (key: string, description: string) => unknown): Row =>
    Object.fromEntries(shownAttributes(type).map(([key, description]) => [key, value(key, description)]))
  const defaultOf = (spec: PropertySpec): unknown => (spec.default === undefined ? undefined : exact(spec.default))
  const description = `A template for ${type.name}`
  if (format === 'hot') {
    return {
      heat_template_version: '2016-10-14',
      description,
      parameters: byProperty((_, spec) => ({
        type: parameterTypes(spec)[0],
        description: spec.description,
        default: defaultOf(spec),
        constraints: hotConstraints(spec),
      })),
      resources: { [name]: { type: type.name, properties: byProperty((key) => ({ get_param: key })) } },
      outputs: {
        ...byAttribute((key, text) => ({ description: text, value: { get_attr: [name, key] } })),
        'OS::stack_id': { value: { get_resource: name } },
      },
    }
  }
  return {
    HeatTemplateFormatVersion: '2012-12-12',
    Description: description,
    Parameters: byProperty((_, spec) => ({
      Type: parameterTypes(spec)[1],
      Description: spec.description,
      Default: defaultOf(spec),
      ...Object.fromEntries(spec.constraints.flatMap((constraint) => Object.entries(cfnConstraint(constraint)))),
    })),
    Resources: { [name]: { Type: type.name, Properties: byProperty((key) => ({ Ref: key })) } },
    Outputs: {
      ...byAttribute((key, text) => ({ Description: text, Value: { 'Fn::GetAtt': [name, key] } })),
      'OS::stack_id': { Value: { Ref: name } },
    },
  }
}
