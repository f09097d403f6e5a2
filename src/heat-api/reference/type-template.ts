import type { PropertySpec, ResourceType } from '../../engine/index.ts'
import { badRequest } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import type { Row } from '../protocol/query.ts'
import { shownAttributes, shownProperties } from './resource-types.ts'

/** The type of the parameter that stands for a property, in HOT and in CloudFormation. */
const PARAMETER_TYPES: Readonly<Record<PropertySpec['type'], readonly [hot: string, cfn: string]>> = {
  string: ['string', 'String'],
  integer: ['number', 'Number'],
  number: ['number', 'Number'],
  boolean: ['boolean', 'Boolean'],
  list: ['json', 'Json'],
  map: ['json', 'Json'],
  any: ['json', 'Json'],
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
        type: PARAMETER_TYPES[spec.type][0],
        description: spec.description,
        default: defaultOf(spec),
      })),
      resources: { [name]: { type: type.name, properties: byProperty((key) => ({ get_param: key })) } },
      outputs: byAttribute((key, text) => ({ description: text, value: { get_attr: [name, key] } })),
    }
  }
  return {
    HeatTemplateFormatVersion: '2012-12-12',
    Description: description,
    Parameters: byProperty((_, spec) => ({
      Type: PARAMETER_TYPES[spec.type][1],
      Description: spec.description,
      Default: defaultOf(spec),
    })),
    Resources: { [name]: { Type: type.name, Properties: byProperty((key) => ({ Ref: key })) } },
    Outputs: byAttribute((key, text) => ({ Description: text, Value: { 'Fn::GetAtt': [name, key] } })),
  }
}
