import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { checkProperties, checkUpdatePolicy, moveOldSpellings } from '../../../src/engine/resource/check-properties.ts'
import type { LocalType } from '../../../src/engine/resource/resource-type.ts'
import {
  boolean,
  integer,
  listOf,
  map,
  number,
  record,
  reference,
  string,
} from '../../../src/engine/resource/schema.ts'
import { typed } from '../../../src/engine/resource/typed-properties.ts'
import { type PathStep, mask, Secret, type Term, UNKNOWN } from '../../../src/hot/value/value.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { fromPlain, toPlain } from '../../../src/hot/value/plain.ts'
import { TemplateError } from '../../../src/hot/core/template-error.ts'

const type: LocalType = {
  kind: 'local',
  name: 'Test::Thing',
  summary: 'A thing.',
  attributes: {},
  attribute: () => null,
  properties: {
    name: string('Name.'),
    size: integer('Size.').default(1).range({ min: 1 }),
    ratio: number('Ratio.'),
    enabled: boolean('Enabled.'),
    password: string('Password.').secret().length({ min: 4 }),
    labels: map('Labels.'),
    magic: boolean('Magic.').default(false).unsupported('magic needs a wand'),
    network: reference('neutron.network', 'Network.'),
    network_id: string('Old.').renamedTo('network'),
    ports: listOf(
      'Ports.',
      record('Port.', {
        subnet: reference('neutron.subnet', 'Subnet.').required(),
        subnet_id: string('Old.').renamedTo('subnet'),
        mtu: integer('MTU.').default(1500),
      }),
    ),
  },
  validate: ({ name, enabled }) => (name === 'off' && enabled ? [{ property: 'enabled', message: 'it is off' }] : []),
}

const locate = (path: readonly PathStep[]) => ({ file: 'f', line: 1, column: 1, path: path.join('.') })
const dict = (fields: Record<string, Term>) => new Map(Object.entries(fields))
const check = (given: Term) => checkProperties(type, given, locate, DEFAULT_LIMITS)
const shown = (given: unknown) => toPlain(mask(check(fromPlain(given)).terms))
const DEFAULTS = { size: 1, magic: false }

function problems(given: Term, where = locate) {
  try {
    checkProperties(type, given, where, DEFAULT_LIMITS)
    return []
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return error.problems.map(({ place, message }) => `${place?.path} | ${message}`)
  }
}

describe('values', () => {
  test('are converted as Heat converts them', () => {
    expect(shown({ name: true, size: 2.9, ratio: ' 1e3 ', enabled: 'FALSE' })).toEqual({
      ...DEFAULTS,
      name: 'True',
      size: 2,
      ratio: 1000,
      enabled: false,
    })
  })

  test('that are null become the default, or else the empty value', () => {
    expect(shown({ size: null, name: null, labels: null })).toEqual({ ...DEFAULTS, name: '', labels: {} })
  })

  test('that are not known yet pass, and leave the rest checked', () => {
    const { terms } = check(dict({ size: UNKNOWN, ports: [dict({ subnet: UNKNOWN, mtu: '9000' })] }))
    expect(terms.get('ports')).toEqual([dict({ subnet: UNKNOWN, mtu: 9000n })])
    expect(typed(type.properties, terms)).toEqual({ magic: false })
    expect(check(UNKNOWN).terms.get('name')).toBe(UNKNOWN)
  })

  test("named description fall back on the resource's own", () => {
    const described = { ...type, properties: { description: string('About.').updatable() } }
    const read = (given: Term) => checkProperties(described, given, locate, DEFAULT_LIMITS, 'outer').terms
    expect(read(dict({}))).toEqual(dict({ description: 'outer' }))
    expect(read(dict({ description: 'inner' }))).toEqual(dict({ description: 'inner' }))
  })

  test('reach hooks as plain data', () => {
    const { terms } = check(dict({ password: 'hunter2', ports: new Secret(fromPlain([{ subnet: 'a' }])) }))
    expect(typed(type.properties, terms)).toEqual({
      ...DEFAULTS,
      password: 'hunter2',
      ports: [{ subnet: 'a', mtu: 1500 }],
    })
    expect(toPlain(mask(terms))).toEqual({ ...DEFAULTS, password: '******', ports: [{ subnet: '******', mtu: 1500 }] })
  })

  test('that name cloud objects are looked up once each, unless empty', () => {
    const { lookups } = check(dict({ network: '', ports: [dict({ subnet: new Secret('a') })] }))
    expect(lookups).toEqual([
      { kind: 'neutron.subnet', value: 'a', secret: true, place: locate(['ports', 0, 'subnet']) },
    ])
  })
})

describe('old spellings', () => {
  test('move at every depth', () => {
    const moved = moveOldSpellings(type, dict({ network_id: 'n', ports: [dict({ subnet_id: 's', subnet: '' })] }))
    expect(toPlain(mask(moved))).toEqual({ network: 'n', ports: [{ subnet: 's' }] })
  })

  test('are refused beside the new one, and blamed where they are written', () => {
    expect(problems(dict({ network: 'a', network_id: 'b' }))).toEqual([expect.stringContaining('give only one')])
    expect(problems(dict({ network_id: [] }))).toEqual([expect.stringMatching(/^network_id \| .*expected a string/)])
  })
})

describe('problems', () => {
  test('are all reported, each at its place', () => {
    expect(problems(fromPlain({ nmae: 1, size: 0, ratio: 'x', magic: true, ports: [{}] }))).toEqual([
      'nmae | unknown property "nmae" for Test::Thing. Did you mean "name"?',
      expect.stringMatching(/^size \| .*at least 1/),
      expect.stringMatching(/^ratio \| .*expected a number/),
      'magic | magic needs a wand',
      'ports.0 | the property "subnet" is required for Test::Thing',
    ])
  })

  test('name the property only where their place does not', () => {
    expect(problems(dict({ size: [] }))).toEqual(['size | expected an integer, not a list'])
    expect(problems(dict({ size: [] }), () => locate(['get_param']))).toEqual([
      'get_param | size: expected an integer, not a list',
    ])
  })

  test('include rules across properties', () => {
    expect(problems(dict({ name: 'off', enabled: 'true' }))).toEqual(['enabled | it is off'])
  })

  test('never quote a secret', () => {
    const given = dict({ size: new Secret('s3c'), password: 's3c', ports: new Secret(fromPlain([{ s3c: 1 }])) })
    const found = problems(given, (path) => locate(path.slice(0, 1)))
    expect(found).toHaveLength(4)
    expect(found.join()).not.toContain('s3c')
  })

  test('include an update policy on a type that has none', () => {
    expect(() => checkUpdatePolicy(type, dict({ rolling_update: 1n }), locate, DEFAULT_LIMITS)).toThrow(
      'rolling_update',
    )
  })

  test('are the only way to fail, whatever is given', async () => {
    const keys = fc.constantFrom(...Object.keys(type.properties), '__proto__', 'constructor')
    await fc.assert(
      fc.property(fc.array(fc.tuple(keys, fc.jsonValue())), (pairs) => {
        expect(problems(fromPlain(new Map(pairs)))).toBeInstanceOf(Array)
      }),
      { seed: 1 },
    )
  })
})
