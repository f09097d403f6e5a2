import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { localStaticGraph } from '../../../src/cli/files/validate.ts'
import type { StackInput } from '../../../src/hot/core/definition.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { ABSENT, entries, openCorpus } from '../../conformance/corpus/corpus.ts'
import { runPlugin } from './built.ts'
import { LanguageServer } from './language-server.ts'
import { HEAD } from './plugin.ts'

const folder = temporaryFolder('schema')
let editor: LanguageServer

beforeAll(async () => {
  for (const kind of ['template', 'heatstack'])
    writeFileSync(join(folder.path, `${kind}.json`), (await runPlugin(['schema', kind])).stdout)
  editor = await LanguageServer.start(folder.path, ['template', 'heatstack'])
})
afterAll(() => editor.stop())

const resource = (type: string, properties: string) =>
  `${HEAD}resources:\n  r:\n    type: ${type}\n    properties:\n      ${properties.replaceAll('\n', '\n      ')}\n`
const STACK = 'apiVersion: heatstack.dev/v1\nkind: HeatStack\nmetadata: {name: s}\nspec:\n  '
const isTemplate = (text: string) =>
  /^\W*(heat_template_version|AWSTemplateFormatVersion|HeatTemplateFormatVersion)\b/m.test(text)

/** An environment may map types to templates that nothing uses, and those are not validated. */
function validatedFiles(input: StackInput) {
  try {
    const used = new Set(localStaticGraph(input).resources.map(({ place }) => place.file))
    return [input.template, ...input.files.filter(({ path }) => used.has(path))]
  } catch {
    return []
  }
}

test('the schema for templates is the default', async () => {
  expect((await runPlugin(['schema'])).stdout).toBe(readFileSync(join(folder.path, 'template.json'), 'utf8'))
})

test('an editor completes every type, its properties, their values and functions', async () => {
  const offered = (text: string) => editor.complete('template', text)
  expect(await offered(`${HEAD}resources:\n  r:\n    type: §\n`)).toEqual(
    expect.arrayContaining([...catalogue.types.keys()]),
  )
  const ofServer = await offered(resource('OS::Nova::Server', 'image: i\n§'))
  expect(ofServer).toEqual(expect.arrayContaining(['flavor', 'networks', 'user_data']))
  expect(ofServer).not.toContain('cidr')
  expect(await offered(resource('OS::Nova::Server', 'user_data_format: §'))).toEqual(
    expect.arrayContaining(['RAW', 'SOFTWARE_CONFIG']),
  )
  expect(await offered(resource('OS::Nova::Server', 'networks:\n  - §'))).toContain('fixed_ip')
  expect(await offered(resource('OS::Nova::Server', 'flavor:\n  get_§'))).toEqual(
    expect.arrayContaining(['get_param', 'get_attr']),
  )
  expect(await offered(`${HEAD}§`)).toEqual(expect.arrayContaining(['resources', 'parameters', 'outputs']))
  expect(await editor.complete('heatstack', `${STACK}template: {inline: x}\n  §`)).toEqual(
    expect.arrayContaining(['cloud', 'requireApproval']),
  )
})

test('an editor explains a type, a property, a function and a field of the HeatStack', async () => {
  const { summary, properties } = catalogue.types.get('OS::Cinder::Volume')!
  expect(await editor.hover('template', resource('OS::Cinder::Vol§ume', 'size: 1'))).toContain(summary)
  expect(await editor.hover('template', resource('OS::Cinder::Volume', 'si§ze: 1'))).toContain(
    properties.size!.spec.description,
  )
  expect(await editor.hover('template', resource('OS::Cinder::Volume', 'size: {get_p§aram: s}'))).toContain(
    "A parameter's value",
  )
  expect(await editor.hover('heatstack', `${STACK}pau§sed: true`)).toContain('Start no operation')
})

test.for<[string, string, RegExp]>([
  ['template', resource('OS::Nova::Server', 'flavor: f\nimmage: i'), /^7: .*immage/],
  ['template', resource('OS::Nova::Server', 'image: i'), /Missing property "flavor"/],
  ['template', resource('OS::Nova::Server', 'flavor: f\nuser_data_format: raw'), /^7: .*"RAW"/],
  ['template', resource('OS::Nova::Server', 'flavor: f\nnetworks: [{netwrk: n}]'), /^7: .*netwrk/],
  ['template', resource('OS::Nova::Server', 'flavor: {get_parm: f}'), /^6: /],
  ['template', resource('OS::Cinder::Volume', 'size: large'), /^6: Expected a number/],
  ['template', `${HEAD}resource: {}\n`, /^2: .*resource/],
  ['template', `${HEAD}parameters:\n  p: {type: text}\n`, /^3: .*"string"/],
  [
    'template',
    'AWSTemplateFormatVersion: 2010-09-09\nResources:\n  r: {Type: OS::Cinder::Volume, Properties: {size: 1, sise: 1}}\n',
    /^3: .*sise/,
  ],
  ['heatstack', `${STACK}template: {inline: x}\n  pased: true\n`, /^6: .*pased/],
  ['heatstack', `${STACK}template: {inline: x, url: "https://example.com"}\n`, /^5: /],
  ['heatstack', `${STACK}template: {inline: x}\n  requireApproval: Maybe\n`, /^6: .*"DataLoss"/],
])('an editor marks mistake %$ in a %s', async ([kind, text, message]) => {
  expect(await editor.errors(kind, text)).toEqual([expect.stringMatching(message)])
})

test.for([
  resource(
    'OS::Nova::Server',
    'flavor: {if: [big, a, b]}\nnetworks: [{get_param: n}, {port: {get_resource: p}}]\nconfig_drive: yes\nname:',
  ),
  resource('OS::Nova::Server', 'map_merge: [{flavor: f}]'),
  resource('OS::Neutron::SecurityGroup', 'rules: {repeat: {for_each: {P: [1]}, template: {port_range_min: P}}}'),
  resource('OS::Neutron::Subnet', 'network_id: n\nip_version: "4"'),
  resource('My::Own::Type', 'anything: 1'),
  `${HEAD}resources:\n  r: {type: OS::Nova::Server, external_id: abc}\n`,
])('an editor accepts valid template %$', async (text) => {
  expect(await editor.errors('template', text)).toEqual([])
})

test("an editor accepts the project's examples", async () => {
  const files = globSync('examples/**/*.yaml').map((path) => ({ path, text: readFileSync(path, 'utf8') }))
  const templates = files.filter(({ text }) => isTemplate(text) && !/^kind:/m.test(text))
  const stacks = files.flatMap(({ path, text }) =>
    text
      .split(/^---\n/m)
      .flatMap((part) => (/^kind: HeatStack$/m.test(part) && /^  template:/m.test(part) ? { path, text: part } : [])),
  )
  expect(Math.min(templates.length, stacks.length)).toBeGreaterThan(2)
  for (const { path, text } of templates) expect([path, await editor.errors('template', text)]).toEqual([path, []])
  for (const { path, text } of stacks) expect([path, await editor.errors('heatstack', text)]).toEqual([path, []])
})

test(
  'an editor accepts each template of the corpus that validate accepts',
  { timeout: 300_000 },
  async ({ skip, onTestFinished }) => {
    skip(ABSENT !== '', ABSENT)
    const corpus = openCorpus()
    onTestFinished(corpus.remove)
    const texts = new Map<string, string>()
    for (const entry of entries.filter(({ verdict }) => verdict !== 'invalid')) {
      const files = await corpus.inputOf(entry).then(validatedFiles, () => [])
      for (const { path, text } of files) texts.set(text, `${entry.path} ${path}`)
    }
    const checked = [...texts].map(async ([text, name]) =>
      (await editor.errors('template', text)).map((error) => `${name}:${error}`),
    )
    const marked = (await Promise.all(checked)).flat()
    expect(texts.size).toBeGreaterThan(150)
    expect(marked).toEqual([])
  },
)
