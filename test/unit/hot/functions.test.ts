import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { DEFAULT_LIMITS as limits } from '../../../src/hot/core/limits.ts'
import { loadStack } from '../../../src/hot/bind/load.ts'
import { repr } from '../../../src/hot/value/python.ts'
import { mask, reveal, Secret, UNKNOWN, type Term } from '../../../src/hot/value/value.ts'
import { VERSIONS } from '../../../src/hot/evaluate/versions.ts'
import { evaluate, HEADER, IDENTITY, load, nest, NOTHING_KNOWN, output, problems } from './fixture.ts'

const TEXT = 'parameters: {p: {type: string}}'
const USES = [
  '{list_join: [",", [a, {get_param: p}]]}',
  '{str_replace: {template: X, params: {X: {get_param: p}}}}',
  '{str_split: [",", {get_param: p}]}',
  '{digest: [md5, {get_param: p}]}',
  '{repeat: {for_each: {X: [{get_param: p}]}, template: X}}',
  '{map_merge: [{a: {get_param: p}}]}',
  '{map_replace: [{a: 1}, {keys: {a: {get_param: p}}}]}',
  '{list_concat: [[{get_param: p}]]}',
  '{list_concat_unique: [[{get_param: p}]]}',
  '{filter: [[a], [{get_param: p}]]}',
  '{contains: [a, [{get_param: p}]]}',
  '{make_url: {host: h, password: {get_param: p}}}',
  '{yaql: {expression: $.data.toUpper(), data: {get_param: p}}}',
  '{get_param: [p, 0]}',
  '{if: [true, {get_param: p}, a]}',
]

test.each(USES)('%s is secret, or unknown, when its argument is', (expression) => {
  const given = (p: Term) => evaluate(expression, TEXT, { parameters: { p } })
  expect(given(new Secret('hunter2'))).toEqual(new Secret(reveal(given('hunter2') ?? null)))
  expect(given(UNKNOWN)).toBe(UNKNOWN)
})

test('lists, maps and paths keep their other parts visible', () => {
  const json = new Map<string, Term>([
    ['user', 'root'],
    ['key', new Secret('k')],
    ['id', UNKNOWN],
  ])
  const value = evaluate(
    '[{get_param: [j, user]}, {get_param: [j, key]}, {get_param: [j, id]}]',
    'parameters: {j: {type: json}}',
    { parameters: { j: json } },
  )
  expect(value).toEqual(['root', new Secret('k'), UNKNOWN])
})

test('hidden parameters, secret environments and secret files give secrets', () => {
  const value = evaluate(
    '[{get_param: a}, {get_param: b}, {get_file: f}]',
    'parameters: {a: {type: number, hidden: true, default: "1"}, b: {type: string}}',
    {
      environments: [
        { path: 'secret.yaml', text: 'parameter_merge_strategies: {b: merge}\nparameters: {b: x}', secret: true },
        'parameters: {b: y}',
      ],
      files: { f: { text: 'z', secret: true } },
    },
  )
  expect(value).toEqual([new Secret(1n), new Secret('xy'), new Secret('z')])
})

test('a secret stays one in a nested template', () => {
  const child = `${HEADER}parameters: {l: {type: comma_delimited_list}}\noutputs: {out: {value: {get_param: [l, 1]}}}`
  const stack = load(`${TEXT}\nresources: {a: {type: c.yaml, properties: {l: [a, {get_param: p}]}}}`, {
    parameters: { p: new Secret('s') },
    files: { 'c.yaml': child },
  })
  expect(output(nest(stack, 'a'))).toEqual(new Secret('s'))
})

test.each([
  '{type: number, hidden: true}',
  '{type: json, hidden: true}',
  '{type: string, hidden: true, constraints: [{allowed_values: [a]}, {length: {min: 9}}, {allowed_pattern: x}, {custom_constraint: ip_addr}]}',
  '{type: string, hidden: true, default: hunter2, constraints: [{length: {min: 9}}]}',
])('the errors of %s do not show its value', (declaration) => {
  const found = problems(() => load(`parameters: {p: ${declaration}}`, { parameters: { p: 'hunter2' } }))
  expect(found).not.toEqual([])
  expect(found.join()).not.toContain('hunter2')
})

test('every attribute is asked for even when the first is not known', () => {
  const asked: string[] = []
  const scope = { ...NOTHING_KNOWN, attribute: (_: string, name: string): Term => (asked.push(name), UNKNOWN) }
  const expression =
    '{str_replace: {template: {get_attr: [r, a]}, params: {x: {list_join: [{get_attr: [r, b]}, {get_attr: [r, c]}]}}}}'
  expect(evaluate(expression, 'resources: {r: {type: OS::Heat::None}}', {}, scope)).toBe(UNKNOWN)
  expect(asked).toEqual(['a', 'b', 'c'])
})

test('a list is unknown while an item may yet be left out', () => {
  const conditional = '{if: [{equals: [{get_param: p}, a]}, 1]}'
  const value = evaluate(`{list: [${conditional}, 2], map: {k: ${conditional}}}`, TEXT, {
    missingParameters: 'unknown',
  })
  expect(value).toEqual(
    new Map<string, Term>([
      ['list', UNKNOWN],
      ['map', new Map([['k', UNKNOWN]])],
    ]),
  )
})

test('Fn::GetAZs gives the zones of the cloud', () => {
  const template = {
    path: 't',
    text: 'HeatTemplateFormatVersion: 2012-12-12\nOutputs: {out: {Value: {Fn::GetAZs: ""}}}',
  }
  const stack = loadStack({ template, environments: [], files: [], parameters: new Map() }, IDENTITY, { limits })
  expect(output(stack, { ...NOTHING_KNOWN, availabilityZones: () => ['east'] })).toEqual(['east'])
})

const names = z.array(z.string())
const recorded = z
  .array(
    z.object({
      key: z.string(),
      version: z.string(),
      aliases: names,
      functions: names,
      removed_functions: names,
      sections: names,
      deletion_policies: names,
    }),
  )
  .parse(JSON.parse(readFileSync(new URL('../../conformance/template-versions.json', import.meta.url), 'utf8')))

test.each(recorded)('$key $version has the functions and sections that Heat gives it', (heat) => {
  const version = VERSIONS.find(({ key, date }) => key === heat.key && date === heat.version)
  expect(new Set(version?.functions.names())).toEqual(new Set([...heat.functions, ...heat.removed_functions]))
  expect(new Set(version?.sections)).toEqual(new Set(heat.sections))
  expect(new Set(version?.deletionPolicies.keys())).toEqual(new Set(heat.deletion_policies))
  expect(version?.alias).toBe(heat.aliases[0])
})

test.each(VERSIONS)(
  'any expression in $date gives a value or located errors, and never shows a secret',
  async (version) => {
    const { key, date, words, format, functions, conditionFunctions } = version
    const secret = format === 'hot' ? { get_param: 'p' } : { Ref: 'p' }
    const leaf = fc.constantFrom<unknown>(
      null,
      true,
      false,
      0,
      1,
      -1,
      1.5,
      '',
      'a',
      ',',
      'p',
      'r',
      'md5',
      '$.data',
      '[1]',
      secret,
      secret,
    )
    const keys = fc.constantFrom(
      'template',
      'params',
      'for_each',
      'expression',
      'data',
      'keys',
      'values',
      'host',
      'port',
      'query',
      'a',
      '',
    )
    const { call } = fc.letrec((tie) => ({
      any: fc.oneof({ maxDepth: 3 }, leaf, tie('args'), tie('call')),
      args: fc.oneof(
        fc.array(tie('any'), { minLength: 1, maxLength: 3 }),
        fc.dictionary(keys, tie('any'), { maxKeys: 3 }),
        leaf,
      ),
      call: fc
        .tuple(fc.constantFrom(...functions.names(), ...conditionFunctions.names()), tie('args'))
        .map(([name, args]) => ({ [name]: args })),
    }))
    const property = fc.property(call, (value) => {
      const text = JSON.stringify({
        [key]: date,
        [words.parameters]: { p: { [words.type]: format === 'hot' ? 'string' : 'String' } },
        [words.resources]: { r: { [words.type]: 'OS::Heat::None' } },
        [words.outputs]: { out: { [words.value]: value } },
      })
      const input = {
        template: { path: 't', text },
        environments: [],
        files: [],
        parameters: new Map([['p', new Secret('hunter2')]]),
      }
      let shown = ''
      const found = problems(() => (shown = repr(mask(output(loadStack(input, IDENTITY, { limits })) ?? null))))
      expect(found.filter((line) => !/^t:\d+:\d+ /.test(line))).toEqual([])
      expect(shown + found.join()).not.toContain('hunter2')
    })
    await fc.assert(property, { seed: 3, numRuns: 500 })
  },
)
