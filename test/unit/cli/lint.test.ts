import { expect, test } from 'vitest'
import { lint } from '../../../src/cli/lint/lint.ts'
import { HEAD, nesting } from './plugin.ts'

function warnings(text: string, files: Record<string, string> = {}) {
  const named = Object.entries(files).map(([path, content]) => ({ path, text: content }))
  const found = lint({ template: { path: 't.yaml', text }, environments: [], files: named, parameters: new Map() })
  return found.map(({ place, message }) => `${place!.file}:${place!.line} ${message}`)
}

const output = (value: string, head = HEAD) => `${head}outputs:\n  o:\n    value: ${value}\n`
const parameter = (name: string, more = '') =>
  `${output(`{get_param: [${name}]}`)}parameters:\n  ${name}: {type: string${more}}\n`
const deployment = (type: string) => `${HEAD}resources:
  c: {type: ${type}}
  d: {type: OS::Heat::SoftwareDeployment, properties: {config: {get_resource: c}}}
`
const WAITING = `resources:
  h: {type: OS::Heat::WaitConditionHandle}
  w: {type: OS::Heat::WaitCondition, properties: {handle: {get_resource: h}, timeout: 1}}
`
const replacing = (template: string, params: string) =>
  output(`{str_replace: {template: ${template}, params: ${params}}}`)

test.each([
  [
    'an unused parameter',
    `${HEAD}parameters:\n  p: {type: string}\n`,
    /:3 nothing in this template uses/,
    parameter('p'),
  ],
  [
    'a secret that is not hidden',
    parameter('db_password'),
    /:6 .*hidden: true/,
    parameter('db_password', ', hidden: true'),
  ],
  ['a token, but not the name of a secret', parameter('apiToken'), /looks like a secret/, parameter('secret_name')],
  ['a config that is none', deployment('OS::Heat::Value'), /:4 .*not a software config/, deployment('My::Config')],
  [
    'a handle that nothing signals',
    HEAD + WAITING,
    /:3 .*nothing can signal/,
    output('{get_attr: [h, curl_cli]}') + WAITING,
  ],
  [
    'an unused placeholder',
    replacing('$a', '{$a: 1, $b: 2}'),
    /:4 the text has no "\$b"/,
    replacing('{get_attr: [x, y]}', '{$b: 2}'),
  ],
  [
    'placeholders that overlap',
    replacing('$ip $ip6', '{$ip: 1, $ip6: 2}'),
    /"\$ip" is part of the key "\$ip6"/,
    replacing('$a $b', '{$a: 1, $b: 2}'),
  ],
  [
    'a function that is too new',
    output('{list_concat: [[1]]}', 'heat_template_version: newton\n'),
    /:4 list_concat needs heat_template_version 2017-09-01/,
    'heat_template_version: 2013-05-23\nresources:\n  repeat: {type: OS::Heat::None, properties: {filter: x}}\n',
  ],
  ['a MAC address read as a number', output('52:54:00:12:34:56'), /:4 .*base 60/, output('"52:54:00:12:34:56"')],
  ['a port pair read as a number', output('[2222:22]'), /:4 .*base 60/, output('[8080:80]')],
  [
    'a duplicate key',
    output('\n      a: {b: 1}\n      a: 2'),
    /:6 the key "a" is also on line 5/,
    output('[{a: a}, {a: [a, a]}]'),
  ],
  ['a retired type', nesting('OS::Neutron::LBaaS::Pool'), /:3 .*use the OS::Octavia types/, nesting('OS::Heat::None')],
])('warns of %s', (_, doubtful, expected, sound) => {
  expect(warnings(doubtful)).toEqual([expect.stringMatching(expected)])
  expect(warnings(sound)).toEqual([])
})

test('looks for placeholders in a file, from a nested template', () => {
  const files = { 'lib/n.yaml': replacing('{get_file: run.sh}', '{$a: 1, $b: 2}'), 'lib/run.sh': 'echo $a' }
  expect(warnings(nesting('lib/n.yaml'), files)).toEqual(['lib/n.yaml:4 the text has no "$b" to replace'])
})

test('leaves a file that cannot be parsed to validation', () => {
  expect(warnings(nesting('n.yaml'), { 'n.yaml': 'a: [' })).toEqual([])
})
