import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { PropertyConstraint, PropertySpec, Schema } from '../../engine/resource/schema.ts'
import { hang } from './layout.ts'
import { asText, masked } from './present.ts'
import { paint } from './style.ts'

interface PropertyFacts extends Pick<PropertySpec, 'type' | 'description' | 'required' | 'unsupported'> {
  readonly default?: unknown
  readonly onChange: 'update' | 'replace' | 'refuse'
  readonly deprecated?: boolean
  readonly constraints: readonly string[]
  /** Of a map, or of each map in a list. */
  readonly schema?: Record<string, PropertyFacts>
}

interface TypeFacts {
  readonly type: string
  readonly description: string
  readonly properties: Record<string, PropertyFacts>
  readonly attributes: Record<string, string>
}

function constraintText(constraint: PropertyConstraint): string {
  if (constraint.kind === 'allowed_values') return `one of ${constraint.values.map(masked).map(asText).join('|')}`
  if (constraint.kind === 'allowed_pattern') return `matches ${constraint.pattern}`
  if (constraint.kind === 'custom_constraint') return constraint.name
  return `${constraint.kind} ${constraint.min ?? ''}..${constraint.max ?? ''}`
}

function describeSchema(schema: Schema): Record<string, PropertyFacts> {
  const shown = Object.entries(schema).filter(([, { spec }]) => spec.support !== 'HIDDEN')
  return Object.fromEntries(shown.map(([name, { spec }]) => [name, describeProperty(spec)]))
}

function describeProperty(spec: PropertySpec): PropertyFacts {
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

export function describeType({ name, summary, properties, attributes }: ResourceType<never>): TypeFacts {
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

function propertyLines(properties: Record<string, PropertyFacts>, depth: number, width: number): string[] {
  const indent = '  '.repeat(2 * depth + 1)
  return Object.entries(properties).flatMap(([name, facts]) => {
    const traits = [
      facts.type,
      facts.required && 'required',
      facts.default !== undefined && `default ${asText(facts.default) || "''"}`,
      depth === 0 && ON_CHANGE[facts.onChange],
      facts.deprecated && 'deprecated',
      ...facts.constraints,
    ]
    const unsupported = facts.unsupported === undefined ? '' : ` Not supported: ${facts.unsupported}`
    return [
      ...hang(`${indent}${paint('cyan', name)} `, `(${traits.filter(Boolean).join(', ')})`, width),
      ...hang(`${indent}    `, facts.description + unsupported, width),
      ...propertyLines(facts.schema ?? {}, depth + 1, width),
    ]
  })
}

export function typeLines({ type, description, properties, attributes }: TypeFacts, width: number): string[] {
  return [
    paint('bold', type),
    ...hang('  ', description, width),
    '',
    paint('bold', 'Properties'),
    ...propertyLines(properties, 0, width),
    '',
    paint('bold', 'Attributes'),
    ...Object.entries(attributes).flatMap(([name, text]) => hang(`  ${paint('cyan', name)}  `, text, width)),
  ]
}
