import { expect, test } from 'vitest'
import { validateOffline } from '../../../src/engine/index.ts'
import { DEFAULT_LIMITS as limits } from '../../../src/hot/core/limits.ts'
import { describeProblem, TemplateError } from '../../../src/hot/core/template-error.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { HEADER } from './fixture.ts'

const NESTED = `${HEADER}resources: {volume: {type: OS::Heat::RandomString}}`

/** Errors, or else warnings, each with its kind in front. */
function verdict(body: string, environments: string[] = [], header = HEADER): string {
  const input = {
    template: { path: 't.yaml', text: header + body },
    files: [{ path: 'nested.yaml', text: NESTED }],
    environments: environments.map((text, index) => ({ path: `e${index}.yaml`, text })),
    parameters: new Map(),
  }
  try {
    const { warnings } = validateOffline(input, { catalogue, limits }, 0)
    return warnings.map((warning) => `warning ${describeProblem(warning)}`).join('\n')
  } catch (error) {
    if (error instanceof TemplateError) return `error ${error.message}`
    throw error
  }
}

const CLEAN = `parameters:
  x: {type: json}
resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: private
      fixed_ips: { get_param: x }
      tags:
        - web
      security_groups: [a, b]
`

test.each(['\u00a0', '\u202f', '\u2003', '\u3000', '\u200b', '\u2060', '\ufeff', '\u00ad'])(
  'the character %j is named wherever it stands for a space, or beside one',
  (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(4, '0')
    const variants = [...CLEAN.matchAll(/ /g)].map(
      ({ index }) => CLEAN.slice(0, index) + character + CLEAN.slice(index + 1),
    )
    // A name in a list is checked only against the cloud.
    const unnamed = variants.filter(
      (text) => !text.includes(`a,${character}b`) && !new RegExp(`^error .*${code}`, 'is').test(verdict(text)),
    )
    expect(verdict(CLEAN)).toBe('')
    expect(unnamed.map((text) => [text, verdict(text)])).toEqual([])
  },
)

test('a name with an invisible character is spelled out, and prose may have them', () => {
  expect(verdict(CLEAN.replace('x }', 'x\u200b }'))).toContain(
    String.raw`"x\u200b". Did you mean "x"? (\u200b is a zero-width`,
  )
  expect(verdict(`description: Note:\u00a010\u00a0GB 👩\u200d💻\n${CLEAN}`)).toBe('')
})

test.each(['external_id', 'deletion_policy'])('%s may be empty by a default, but not as written', (key) => {
  const body = (value: string) =>
    `parameters: {p: {type: string, default: ''}}\nresources: {n: {type: OS::Neutron::Net, ${key}: ${value}}}`
  expect(verdict(body('{get_param: p}'))).toMatch(/^warning .*with the parameters' defaults/)
  expect(verdict(body("''"))).toMatch(/^error /)
})

test('null attributes are blamed only where a value would cure the fault', () => {
  const body = (value: string) =>
    `resources:\n  a: {type: OS::Heat::RandomString}\n  b: {type: OS::Heat::Value, properties: {value: ${value}}}`
  const literal = body('{str_replace: {template: x y, params: {x: {get_attr: [a, value]}, y: [1]}}}')
  expect(verdict(literal, [], 'heat_template_version: 2014-10-16\n')).toMatch(
    /"y" must be .* not a list; .*2015-10-15 on$/,
  )
  expect(verdict(body('{str_replace_strict: {template: x, params: {x: {get_attr: [a, value]}, y: 1}}}'))).toMatch(
    /lacks "y"$/,
  )
  expect(verdict(body('{str_replace_vstrict: {template: x, params: {x: {get_attr: [a, value]}}}}'))).toContain(
    'attributes are null',
  )
})

const STACK = `conditions: {never: false}
parameters: {password: {type: string, default: x}}
resources:
  database: {type: nested.yaml}
  spare: {type: nested.yaml, condition: never}
  pool: {type: OS::Heat::ResourceGroup, properties: {count: 1, resource_def: {type: nested.yaml}}}
`
const entries = (text: string) => `resource_registry: {resources: {${text}}}`

test.each<[string[], RegExp]>([
  [
    [entries('databse: {restricted_actions: replace}')],
    /^error e0.yaml:1:\d+ .*protect nothing. Did you mean "database"/,
  ],
  [[entries('database: {volum: {restricted_actions: replace}}')], /^error .*"volum".*Did you mean "volume"/],
  [[entries('pool: {"*": {volum: {restricted_actions: replace}}}')], /^error .*"volum"/],
  [[entries('cache: {restricted_actions: replace}')], /^warning .*no resource "cache"/],
  [[entries('databse: {hooks: pre-delete}')], /^warning .*no effect. Did you mean "database"/],
  [[entries('"web*": {OS::Nova::Server: OS::Heat::None}')], /^warning .*no resource "web\*"/],
  [
    ['resource_registry: {database: {restricted_actions: replace}}'],
    /^warning .*goes under resource_registry.resources/,
  ],
  [
    [entries('database: {restricted_actions: replace}'), entries('pool: {hooks: pre-create}')],
    /^warning e0.*a later environment/,
  ],
  [['encrypted_param_names: [pasword]'], /^warning .*no template has a parameter "pasword"/],
  [
    [
      entries(
        '"data*": {volume: {restricted_actions: replace}}, spare: {any: {hooks: pre-create}}, pool: {"7": {hooks: pre-create}}',
      ),
    ],
    /^$/,
  ],
])('the environments %j', (environments, expected) => {
  expect(verdict(STACK, environments)).toMatch(expected)
})
