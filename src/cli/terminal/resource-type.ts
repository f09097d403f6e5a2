import type { PropertySpec, ResourceType, Schema } from '../../engine/index.ts'
import type { Constraint } from '../../hot/constraints/constraints.ts'
import { hangingIndent } from './layout.ts'
import { masked } from '../../client/text/masked.ts'
import { asText } from './present.ts'
import { colorize } from './style.ts'

export interface PropertyDescription extends Pick<PropertySpec, 'type' | 'description' | 'required' | 'unsupported'> {
  readonly default?: unknown
  readonly onChange: 'update' | 'replace' | 'refuse'
  readonly deprecated?: boolean
  readonly constraints: readonly string[]
  /** The properties of a map, or of each map in a list. */
  readonly schema?: Record<string, PropertyDescription>
}

interface TypeDescription {
  readonly type: string
  readonly description: string
  readonly properties: Record<string, PropertyDescription>
  readonly attributes: Record<string, string>
}

export function constraintText(constraint: Constraint): string {
  if (constraint.kind === 'modulo') return `${constraint.offset} plus a multiple of ${constraint.step}`
  if (constraint.kind === 'allowed_values') return `one of ${constraint.values.map(masked).map(asText).join('|')}`
  if (constraint.kind === 'allowed_pattern') return `matches ${constraint.pattern}`
  if (constraint.kind === 'custom_constraint') return constraint.name
  return `${constraint.kind} ${constraint.min ?? ''}..${constraint.max ?? ''}`
}

function describeSchema(schema: Schema): Record<string, PropertyDescription> {
  const shown = Object.entries(schema).filter(([, { spec }]) => spec.support !== 'HIDDEN')
  return Object.fromEntries(shown.map(([name, { spec }]) => [name, describeProperty(spec)]))
}

function describeProperty(spec: PropertySpec): PropertyDescription {
  const { type, description, required, unsupported } = spec
  const inner = spec.schema ?? spec.items?.schema
  return {
    type,
    description,
    required,
    unsupported,
    default: spec.default === undefined ? undefined : masked(spec.default),
    onChange: spec.immutable ? 'refuse' : spec.updatable ? 'update' : 'replace',
    deprecated: spec.support === 'DEPRECATED' || undefined,
    constraints: spec.constraints.map(constraintText),
    schema: inner && describeSchema(inner),
  }
}

export function describeType({ name, summary, properties, attributes }: ResourceType<never>): TypeDescription {
  const described = Object.entries(attributes).map(
    ([key, spec]) => [key, typeof spec === 'string' ? spec : spec.description] as const,
  )
  return {
    type: name,
    description: summary,
    properties: describeSchema(properties),
    attributes: Object.fromEntries(described),
  }
}

const ON_CHANGE = { update: 'updatable', replace: 'a change replaces', refuse: 'cannot change' }

function propertyLines(properties: Record<string, PropertyDescription>, depth: number, width: number): string[] {
  const indent = '  '.repeat(2 * depth + 1)
  return Object.entries(properties).flatMap(([name, property]) => {
    const traits = [
      property.type,
      property.required && 'required',
      property.default !== undefined && `default ${asText(property.default) || "''"}`,
      depth === 0 && ON_CHANGE[property.onChange],
      property.deprecated && 'deprecated',
      ...property.constraints,
    ]
    const unsupported = property.unsupported === undefined ? '' : ` Not supported: ${property.unsupported}`
    return [
      ...hangingIndent(`${indent}${colorize('cyan', name)} `, `(${traits.filter(Boolean).join(', ')})`, width),
      ...hangingIndent(`${indent}    `, property.description + unsupported, width),
      ...propertyLines(property.schema ?? {}, depth + 1, width),
    ]
  })
}

export function typeLines({ type, description, properties, attributes }: TypeDescription, width: number): string[] {
  return [
    colorize('bold', type),
    ...hangingIndent('  ', description, width),
    '',
    colorize('bold', 'Properties'),
    ...propertyLines(properties, 0, width),
    '',
    colorize('bold', 'Attributes'),
    ...Object.entries(attributes).flatMap(([name, text]) =>
      hangingIndent(`  ${colorize('cyan', name)}  `, text, width),
    ),
  ]
}
