import { isDeepStrictEqual } from 'node:util'
import type { ResourceType } from '../../../src/engine/resource/resource-type.ts'
import type { PropertyConstraint, PropertySpec, Schema } from '../../../src/engine/resource/schema.ts'
import { toPlain } from '../../../src/hot/value/plain.ts'
import type { HeatProperty, HeatType } from '../../conformance/heat-types.ts'

type OurType = Pick<ResourceType, 'properties' | 'attributes' | 'updatePolicy'>

/** Facts by `path aspect`, such as `networks.*.port type`. */
type Facts = Map<string, unknown>

function addHeatFacts(facts: Facts, path: string, property: HeatProperty): void {
  const { type, required, constraints, schema, items } = property
  facts.set(`${path} type`, type).set(`${path} required`, required).set(`${path} default`, property.default)
  if (!property.implemented) facts.set(`${path} refused`, true)
  for (const constraint of constraints) {
    const [kind = '', value] = Object.entries(constraint).find(([key]) => key !== 'description') ?? []
    facts.set(`${path} ${kind}`, Array.isArray(value) ? new Set(value) : value)
  }
  // Only a top-level property decides between an update and a replacement.
  if (!path.includes('.')) facts.set(`${path} change`, change(property.update_allowed, property.immutable))
  for (const [name, child] of Object.entries(schema ?? {})) addHeatFacts(facts, `${path}.${name}`, child)
  if (items) addHeatFacts(facts, `${path}.*`, items)
}

function change(updatable = false, immutable = false): string {
  return immutable ? 'refuse' : updatable ? 'update' : 'replace'
}

function spelt(constraint: PropertyConstraint): unknown {
  if (constraint.kind === 'allowed_values') return new Set(constraint.values.map(toPlain))
  if (constraint.kind === 'allowed_pattern') return constraint.pattern
  if (constraint.kind === 'custom_constraint') return constraint.name
  const { kind: _, ...bounds } = constraint
  return bounds
}

function addOurFacts(facts: Facts, path: string, spec: PropertySpec): void {
  facts.set(`${path} type`, spec.type).set(`${path} required`, spec.required ?? false)
  facts.set(`${path} default`, spec.default === undefined ? undefined : toPlain(spec.default))
  if (spec.unsupported) facts.set(`${path} refused`, true)
  for (const constraint of spec.constraints) facts.set(`${path} ${constraint.kind}`, spelt(constraint))
  if (!path.includes('.')) facts.set(`${path} change`, change(spec.updatable, spec.immutable))
  for (const [name, child] of Object.entries(spec.schema ?? {})) addOurFacts(facts, `${path}.${name}`, child.spec)
  if (spec.items) addOurFacts(facts, `${path}.*`, spec.items)
}

/** An old spelling's value is checked and applied under its new name, so only its existence is compared. */
function oldSpellings(schema: Schema, prefix = ''): string[] {
  return Object.entries(schema).flatMap(([name, { spec }]) => [
    ...(spec.renamedTo === undefined ? [] : [prefix + name]),
    ...oldSpellings(spec.schema ?? {}, `${prefix}${name}.`),
    ...oldSpellings(spec.items?.schema ?? {}, `${prefix}${name}.*.`),
  ])
}

function factsOf(type: OurType, heat: HeatType): { ours: Facts; theirs: Facts } {
  const [ours, theirs]: [Facts, Facts] = [new Map(), new Map()]
  for (const [name, { spec }] of Object.entries(type.properties)) addOurFacts(ours, name, spec)
  for (const [name, { spec }] of Object.entries(type.updatePolicy ?? {}))
    addOurFacts(ours, `update_policy.${name}`, spec)
  for (const name of [...Object.keys(type.attributes), 'show']) ours.set(`${name} attribute`, true)
  for (const [name, property] of Object.entries(heat.properties)) addHeatFacts(theirs, name, property)
  for (const [name, property] of Object.entries(heat.update_policy))
    addHeatFacts(theirs, `update_policy.${name}`, property)
  for (const name of Object.keys(heat.attributes)) theirs.set(`${name} attribute`, true)
  const old = oldSpellings(type.properties).filter((path) => theirs.has(`${path} type`))
  const compared = ([fact]: [string, unknown]): boolean =>
    fact.endsWith(' attribute') || !old.some((path) => isWithin(fact, path))
  return { ours: new Map([...ours].filter(compared)), theirs: new Map([...theirs].filter(compared)) }
}

function isWithin(fact: string, path: string): boolean {
  return fact.startsWith(`${path} `) || fact.startsWith(`${path}.`)
}

/** The facts in which a type is not as one release of Heat has it. `refusals` reports a property that is refused. */
export function differences(type: OurType, heat: HeatType): string[] {
  const { ours, theirs } = factsOf(type, heat)
  return [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((fact) => !fact.endsWith(' refused') && !isDeepStrictEqual(ours.get(fact), theirs.get(fact)))
    .toSorted()
}

interface Bounds {
  readonly min?: number
  readonly max?: number
}

function isNarrower(ours: Bounds, { min = -Infinity, max = Infinity }: Bounds = {}): boolean {
  return (ours.min ?? -Infinity) > min || (ours.max ?? Infinity) < max
}

/** What one property of Heat's allows and ours does not. */
function refusalsAt(path: string, ours: Facts, theirs: Facts): string[] {
  const [our, their] = [
    (aspect: string) => ours.get(`${path} ${aspect}`),
    (aspect: string) => theirs.get(`${path} ${aspect}`),
  ]
  if (our('type') === undefined) {
    // A map or a list that has no schema takes anything.
    const parent = path.replace(/\.?[^.]+$/, '')
    const isClosed =
      ['', 'update_policy'].includes(parent) || [...ours.keys()].some((fact) => fact.startsWith(`${parent}.`))
    return isClosed ? ['any value'] : []
  }
  if (our('refused')) return ['any value']
  const [allowed, wanted] = [our('allowed_values'), their('allowed_values')] as (Set<unknown> | undefined)[]
  const values = allowed ? [...(wanted ?? ['other values'])].filter((value) => !allowed.has(value)) : []
  const limits = {
    type: ![their('type'), 'any'].includes(our('type')) && !(our('type') === 'number' && their('type') === 'integer'),
    required: our('required') && !their('required') && our('default') === undefined,
    range: our('range') && isNarrower(our('range') as Bounds, their('range') as Bounds),
    length: our('length') && isNarrower(our('length') as Bounds, their('length') as Bounds),
    allowed_pattern: our('allowed_pattern') && our('allowed_pattern') !== their('allowed_pattern'),
    change: our('change') === 'refuse' && their('change') !== 'refuse',
  }
  return [
    ...values.map(String),
    ...Object.entries(limits).flatMap(([aspect, refuses]) => (refuses ? `by ${aspect}` : [])),
  ]
}

/**
 * What one release of Heat allows and a type refuses, such as `disk_bus: sata` or `size: by range`. A custom constraint
 * does not count, since it only refuses early what the service would refuse.
 */
export function refusals(type: OurType, heat: HeatType): string[] {
  const { ours, theirs } = factsOf(type, heat)
  const having = (aspect: string): string[] =>
    [...theirs.keys()].filter((fact) => fact.endsWith(` ${aspect}`)).map((fact) => fact.slice(0, -aspect.length - 1))
  const unimplemented = having('refused')
  const paths = having('type').filter((path) => !unimplemented.some((other) => isWithin(`${path} `, other)))
  return [
    ...paths.flatMap((path) => refusalsAt(path, ours, theirs).map((what) => `${path}: ${what}`)),
    ...having('attribute').flatMap((name) => (ours.has(`${name} attribute`) ? [] : `${name}: the attribute`)),
  ]
}
