import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { z } from 'zod'
import type { ResourceType } from '../../../src/engine/resource/resource-type.ts'
import type { PropertyConstraint, PropertySpec, Schema } from '../../../src/engine/resource/schema.ts'
import { toPlain } from '../../../src/hot/value/plain.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { ADDED_LATER, DIFFERENCES } from './schema-differences.ts'

const heatProperty = z.object({
  type: z.string(),
  required: z.boolean().default(false),
  default: z.unknown().optional(),
  update_allowed: z.boolean().default(false),
  immutable: z.boolean().default(false),
  constraints: z.array(z.record(z.string(), z.unknown())).default([]),
  get schema() {
    return z.record(z.string(), heatProperty).optional()
  },
  get items() {
    return heatProperty.optional()
  },
})
const heatSchema = z.record(z.string(), heatProperty)
const heatType = z.object({
  properties: heatSchema,
  attributes: z.record(z.string(), z.unknown()),
  update_policy: heatSchema.default({}),
})
const recorded = readFileSync(new URL('../../conformance/resource-types.json', import.meta.url), 'utf8')
const heatTypes = z.record(z.string(), heatType).parse(JSON.parse(recorded))

/** Facts by `path aspect`, such as `networks.*.port type`. */
type Facts = Map<string, unknown>

function heatFacts(facts: Facts, path: string, property: z.infer<typeof heatProperty>): void {
  const { type, required, constraints, schema, items } = property
  facts.set(`${path} type`, type).set(`${path} required`, required).set(`${path} default`, property.default)
  for (const constraint of constraints) {
    const [kind = '', value] = Object.entries(constraint).find(([key]) => key !== 'description') ?? []
    facts.set(`${path} ${kind}`, Array.isArray(value) ? new Set(value) : value)
  }
  // Only a top-level property decides between an update and a replacement.
  if (!path.includes('.')) facts.set(`${path} change`, change(property.update_allowed, property.immutable))
  for (const [name, child] of Object.entries(schema ?? {})) heatFacts(facts, `${path}.${name}`, child)
  if (items) heatFacts(facts, `${path}.*`, items)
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

function ourFacts(facts: Facts, path: string, spec: PropertySpec): void {
  facts.set(`${path} type`, spec.type).set(`${path} required`, spec.required ?? false)
  facts.set(`${path} default`, spec.default === undefined ? undefined : toPlain(spec.default))
  for (const constraint of spec.constraints) facts.set(`${path} ${constraint.kind}`, spelt(constraint))
  if (!path.includes('.')) facts.set(`${path} change`, change(spec.updatable, spec.immutable))
  for (const [name, child] of Object.entries(spec.schema ?? {})) ourFacts(facts, `${path}.${name}`, child.spec)
  if (spec.items) ourFacts(facts, `${path}.*`, spec.items)
}

/** An old spelling's value is checked and applied under its new name, so only its existence is compared. */
function oldSpellings(schema: Schema, prefix = ''): string[] {
  return Object.entries(schema).flatMap(([name, { spec }]) => [
    ...(spec.renamedTo === undefined ? [] : [prefix + name]),
    ...oldSpellings(spec.schema ?? {}, `${prefix}${name}.`),
    ...oldSpellings(spec.items?.schema ?? {}, `${prefix}${name}.*.`),
  ])
}

function differences(type: ResourceType<unknown>, heat: z.infer<typeof heatType>): string[] {
  const [ours, theirs]: [Facts, Facts] = [new Map(), new Map()]
  for (const [name, { spec }] of Object.entries(type.properties)) ourFacts(ours, name, spec)
  for (const [name, { spec }] of Object.entries(type.updatePolicy ?? {})) ourFacts(ours, `update_policy.${name}`, spec)
  for (const name of [...Object.keys(type.attributes), 'show']) ours.set(`${name} attribute`, true)
  for (const [name, property] of Object.entries(heat.properties)) heatFacts(theirs, name, property)
  for (const [name, property] of Object.entries(heat.update_policy))
    heatFacts(theirs, `update_policy.${name}`, property)
  for (const name of Object.keys(heat.attributes)) theirs.set(`${name} attribute`, true)
  const old = oldSpellings(type.properties).filter((path) => theirs.has(`${path} type`))
  const compared = (fact: string): boolean =>
    fact.endsWith(' attribute') || !old.some((path) => fact.startsWith(`${path} `) || fact.startsWith(`${path}.`))
  return [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((fact) => compared(fact) && !isDeepStrictEqual(ours.get(fact), theirs.get(fact)))
    .toSorted()
}

const inHeat19 = [...catalogue.types].filter(([name]) => !ADDED_LATER.includes(name))

test.for(inHeat19)("%s has Heat's schema, but for the listed differences", ([name, type]) => {
  const listed = Object.values(DIFFERENCES[name] ?? {}).flat()
  expect(differences(type, heatType.parse(heatTypes[name]))).toEqual(listed.toSorted())
})

test('every type of Heat is either implemented or known to be missing', () => {
  expect([...catalogue.types.keys(), ...catalogue.missing].toSorted()).toEqual(
    [...Object.keys(heatTypes), ...ADDED_LATER].toSorted(),
  )
})
