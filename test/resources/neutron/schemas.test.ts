import { readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import type { PropertySpec, Schema } from '../../../src/engine/schema.ts'
import { toPlain } from '../../../src/hot/plain.ts'
import { neutronTypes } from '../../../src/resources/neutron/index.ts'

const heat = JSON.parse(readFileSync(new URL('../../conformance/resource-types.json', import.meta.url), 'utf8'))

const ADDED_AFTER_HEAT_19 = new Set(['Router.tenant_id', 'SecurityGroup.stateful', 'SecurityGroup.rules.description'])
/** Heat leaves the items untyped and looks the names up in code. */
const TYPED_ITEMS = new Set(['Port.security_groups'])

function inHeatsTerms(spec: PropertySpec, path: string): object {
  const constraints = spec.constraints.map(({ kind, ...rest }) => ({
    [kind]: 'values' in rest ? rest.values.map(toPlain) : 'name' in rest ? rest.name : rest,
  }))
  return {
    type: spec.type,
    required: spec.required,
    default: spec.default === undefined ? undefined : toPlain(spec.default),
    update_allowed: spec.updatable,
    constraints: constraints.length > 0 ? constraints : undefined,
    support: spec.support,
    schema: spec.schema && schemaInHeatsTerms(spec.schema, path),
    items: spec.items && !TYPED_ITEMS.has(path) ? inHeatsTerms(spec.items, path) : undefined,
  }
}

function schemaInHeatsTerms(schema: Schema, path: string) {
  const shared = Object.entries(schema).filter(([name]) => !ADDED_AFTER_HEAT_19.has(`${path}.${name}`))
  return Object.fromEntries(shared.map(([name, { spec }]) => [name, inHeatsTerms(spec, `${path}.${name}`)]))
}

function withoutHistory(schema: object) {
  const status = (support: { status: string }) => (support.status === 'SUPPORTED' ? undefined : support.status)
  return JSON.parse(JSON.stringify(schema, (key, value) => (key === 'support' ? status(value) : value)))
}

describe.each(neutronTypes)('$name', ({ name, properties, attributes }) => {
  it("has Heat's properties, defaults, constraints and update rules", () => {
    expect(schemaInHeatsTerms(properties, name.replace('OS::Neutron::', ''))).toEqual(
      withoutHistory(heat[name].properties),
    )
  })

  it("has Heat's attributes", () => {
    expect([...Object.keys(attributes), 'show'].sort()).toEqual(Object.keys(heat[name].attributes).sort())
  })
})
