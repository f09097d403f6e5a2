import { expect, test } from 'vitest'
import type { PropertySpec } from '../../../src/engine/resource/schema.ts'
import { needsCloud } from '../../../src/hot/constraints/custom-constraints.ts'
import { catalogue, SERVICES } from '../../../src/resources/catalogue.ts'

function withNested(spec: PropertySpec): PropertySpec[] {
  const children = [...Object.values(spec.schema ?? {}).map((property) => property.spec), spec.items ?? []].flat()
  return [spec, ...children.flatMap(withNested)]
}

test('look-ups name only types and services that exist', () => {
  const kinds = [...catalogue.lookups.values()]
  const services = new Set(catalogue.endpoints.map(({ name }) => name))
  expect(kinds.flatMap(({ types = [] }) => types).filter((type) => !catalogue.types.has(type))).toEqual([])
  expect(kinds.filter(({ service }) => !services.has(service))).toEqual([])
})

test('properties name only custom constraints and look-ups that exist', () => {
  const specs = [...catalogue.types.values()]
    .flatMap((type) => Object.values(type.properties))
    .flatMap(({ spec }) => withNested(spec))
  const constraints = specs.flatMap((spec) => spec.constraints).flatMap((each) => ('name' in each ? [each.name] : []))
  expect(constraints.filter((name) => needsCloud(name) && !catalogue.cloudConstraints.has(name))).toEqual([])
  expect(specs.flatMap(({ resolves }) => resolves ?? []).filter((name) => !catalogue.lookups.has(name))).toEqual([])
})

test('no two services declare the same endpoint, type or look-up', () => {
  const names = SERVICES.flatMap(({ endpoint, types, lookups = {} }) => [
    ...(endpoint ? [endpoint.name] : []),
    ...types.map(({ name }) => name),
    ...Object.keys(lookups),
  ])
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([])
})
