import { expect, test } from 'vitest'
import { integer, string } from '../../../src/engine/resource/schema.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { HEAT_19, type HeatProperty, type HeatType, NEWEST_HEAT } from '../../conformance/heat-types.ts'
import { differences, refusals } from './schema-comparison.ts'
import { DIFFERENCES } from './schema-differences.ts'
import { REFUSALS } from './schema-refusals.ts'

/** The newest Heat keeps only the names of some types that Heat 19 implements. */
function releasesOf(name: string): HeatType[] {
  const releases = [HEAT_19, NEWEST_HEAT].flatMap((types) => types.get(name) ?? [])
  const implemented = releases.filter(({ properties }) => Object.keys(properties).length > 0)
  return implemented.length > 0 ? implemented : releases
}

const types = [...catalogue.types]

test.for(types)(
  '%s has the schema of Heat 19 or of the newest Heat, but for the listed differences',
  ([name, type]) => {
    const listed = Object.values(DIFFERENCES[name] ?? {}).flat()
    const byRelease = releasesOf(name).map((heat) => differences(type, heat))
    const fromBoth = byRelease.flat().filter((fact) => byRelease.every((facts) => facts.includes(fact)))
    expect(
      [...new Set(fromBoth)].filter((fact) => !listed.includes(fact)),
      'not listed',
    ).toEqual([])
    expect(
      listed.filter((fact) => !byRelease.flat().includes(fact)),
      'listed, but the same as in Heat',
    ).toEqual([])
  },
)

test.for(types)('%s takes all that Heat 19 or the newest Heat does, but for the listed refusals', ([name, type]) => {
  const listed = Object.values(REFUSALS[name] ?? {}).flat()
  const refused = new Set(releasesOf(name).flatMap((heat) => refusals(type, heat)))
  expect([...refused].toSorted()).toEqual(listed.toSorted())
})

test('every type of Heat is either implemented or known to be missing', () => {
  expect([...catalogue.types.keys(), ...catalogue.missing.keys()].toSorted()).toEqual(
    [...NEWEST_HEAT.keys()].toSorted(),
  )
  expect([...HEAT_19.keys()].filter((name) => !NEWEST_HEAT.has(name))).toEqual([])
})

function optional(type: string, ...constraints: HeatProperty['constraints']): HeatProperty {
  return { type, required: false, update_allowed: false, immutable: false, implemented: true, constraints }
}

test('the comparison reports a schema that is narrower than that of Heat, and not a wider one', () => {
  const heat = {
    support: { status: 'SUPPORTED' },
    properties: {
      bus: optional('string', { allowed_values: ['ide', 'sata'] }),
      size: optional('integer', { range: { min: 1 } }),
      zone: optional('string'),
    },
    attributes: { status: {} },
    update_policy: {},
  }
  const narrower = { bus: string('').oneOf('ide'), size: integer('').range({ min: 1, max: 8 }).required() }
  expect(refusals({ properties: narrower, attributes: {} }, heat)).toEqual([
    'bus: sata',
    'size: by required',
    'size: by range',
    'zone: any value',
    'status: the attribute',
  ])
  const wider = { bus: string(''), size: integer('').range({ min: 0 }), zone: string(''), more: string('') }
  expect(refusals({ properties: wider, attributes: { status: '' } }, heat)).toEqual([])
})
