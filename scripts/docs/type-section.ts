import type { ResourceType } from '../../src/engine/resource/resource-type.ts'
import type { Attributes, PropertyConstraint, PropertySpec, Schema } from '../../src/engine/resource/schema.ts'
import { dumps } from '../../src/hot/value/json.ts'
import { str } from '../../src/hot/value/python.ts'
import { blocks, code, prose, table } from './markdown.ts'

type Type = ResourceType<never>

function constraintText(constraint: PropertyConstraint): string {
  if (constraint.kind === 'allowed_values') {
    return `one of ${constraint.values.map((value) => code(str(value) || '""')).join(', ')}`
  }
  if (constraint.kind === 'allowed_pattern') return `matches ${code(constraint.pattern)}`
  if (constraint.kind === 'custom_constraint') return code(constraint.name)
  const { kind, min, max } = constraint
  const bounds = min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`
  return kind === 'length' ? `length ${bounds}` : bounds
}

function constraintsOf({ constraints, items }: PropertySpec): string {
  const each = items?.constraints.map((constraint) => `each ${constraintText(constraint)}`) ?? []
  return [...constraints.map(constraintText), ...each].join('; ')
}

function typeOf({ type, items }: PropertySpec): string {
  return items ? `list of ${typeOf(items)}` : type
}

function defaultOf(spec: PropertySpec): string {
  if (spec.default !== undefined) return code(dumps(spec.default))
  return spec.required ? '**required**' : ''
}

function descriptionOf({ description, renamedTo, support, secret, unsupported }: PropertySpec): string {
  if (renamedTo !== undefined) return `An old spelling of ${code(renamedTo)}.`
  const notes = [support && 'Deprecated.', secret && 'Always masked.', unsupported && `**Refused:** ${unsupported}`]
  return [prose(description), ...notes].filter(Boolean).join(' ')
}

function onChange({ renamedTo, immutable, updatable }: PropertySpec): string {
  if (renamedTo !== undefined) return ''
  return immutable ? 'refuse' : updatable ? 'update' : 'replace'
}

/** The keys of a map, or of the maps in a list, follow their property. */
function flatten(schema: Schema, prefix = ''): [string, PropertySpec][] {
  const within = (path: string, { schema: keys, items }: PropertySpec): [string, PropertySpec][] =>
    keys ? flatten(keys, `${path}.`) : items ? within(`${path}[]`, items) : []
  return Object.entries(schema).flatMap(([name, { spec }]) => [[prefix + name, spec], ...within(prefix + name, spec)])
}

function schemaTable(schema: Schema, kind: 'properties' | 'policy'): string | undefined {
  const changes = kind === 'properties'
  const rows = flatten(schema).map(([path, spec]) => [
    code(path),
    typeOf(spec),
    defaultOf(spec),
    constraintsOf(spec),
    ...(changes ? [Object.hasOwn(schema, path) ? onChange(spec) : ''] : []),
    descriptionOf(spec),
  ])
  const headings = [changes ? 'Property' : code('update_policy'), 'Type', 'Default', 'Constraints']
  return rows.length > 0 ? table([...headings, ...(changes ? ['On change'] : []), 'Description'], rows) : undefined
}

function attributeTable(attributes: Attributes): string | undefined {
  const rows = Object.entries(attributes).map(([name, given]) => {
    const { description, support, needsSignalUrl } = typeof given === 'string' ? { description: given } : given
    const notes = [support && 'Deprecated.', needsSignalUrl && 'Needs `--signal-url`.']
    return [code(name), [prose(description), ...notes].filter(Boolean).join(' ')]
  })
  return rows.length > 0 ? table(['Attribute', 'Description'], rows) : undefined
}

export function typeSection(type: Type): string {
  return blocks(
    `## ${type.name}`,
    prose(type.summary),
    type.kind === 'object' && type.holdsData && 'It [holds data](../data-safety.md).',
    type.notRun && `**Not run on a real cloud.** ${prose(type.notRun)}`,
    schemaTable(type.properties, 'properties'),
    type.classify && 'For this type, what a change does can also depend on the values. `status.plan` tells.',
    schemaTable(type.updatePolicy ?? {}, 'policy'),
    attributeTable(type.attributes),
  )
}
