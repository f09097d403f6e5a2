import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runPlugin } from './built.ts'
import { folderOf } from './plugin.ts'

const TEMPLATE = 'examples/three-tier/template.yaml'

const SPY = `process.on('exit', () => {
  const loaded = { files: Object.keys(require.cache), builtins: process.moduleLoadList }
  require('node:fs').writeFileSync(__dirname + '/loaded.json', JSON.stringify(loaded))
})`

/** What costs most to load, each with a text that only its code has. */
const HEAVY = { kubernetes: 'loadFromDefault', types: 'OS::Octavia::L7Rule', zod: 'ZodError', yaml: 'YAMLException' }

test.for<[string, RegExp, string[]]>([
  ['--help', /diagnose +say what went wrong/, []],
  ['completion kubectl', /kubectl-heat __complete/, []],
  ['__complete resource list s --n', /^--nested-depth\n--namespace\n:4\n$/, ['yaml']],
  ['template-version list', /heat_template_version.2021-04-16 +hot +wallaby/, ['yaml']],
  [`manifest s -t ${TEMPLATE} -n shop`, /namespace: shop/, ['yaml']],
  ['resource-type list', /\nOS::Nova::Server\n/, ['types', 'zod', 'yaml']],
  ['resource-type show OS::Nova::Server', /flavor \(string, required, updatable/, ['types', 'zod', 'yaml']],
  [`validate -t ${TEMPLATE}`, /is valid/, ['types', 'zod', 'yaml']],
  [`graph -t ${TEMPLATE}`, /^flowchart/, ['types', 'zod', 'yaml']],
])('%s needs no cluster, and loads little', async ([line, output, needs]) => {
  const folder = folderOf({ 'spy.cjs': SPY })
  const env = { NODE_OPTIONS: `--require "${join(folder, 'spy.cjs')}"`, KUBECONFIG: join(folder, 'none') }
  expect(await runPlugin(line.split(' '), { env })).toMatchObject({ code: 0, stdout: expect.stringMatching(output) })

  const { files, builtins } = JSON.parse(readFileSync(join(folder, 'loaded.json'), 'utf8')) as Record<string, string[]>
  const code = files!.map((file) => readFileSync(file, 'utf8')).join('')
  expect(Object.entries(HEAVY).flatMap(([name, text]) => (code.includes(text) ? name : []))).toEqual(needs)
  expect(files!.filter((file) => file.includes('node_modules'))).toEqual([])
  expect(files!.length).toBeLessThan(50)
  expect(builtins!.filter((name) => /^NativeModule (http|tls|zlib)$/.test(name))).toEqual([])
})
