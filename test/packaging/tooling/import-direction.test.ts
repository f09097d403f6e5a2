import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { run, temporaryFolder } from '../../../testbed/process/process.ts'

/** What a checker prints, as JSON, for these files under the project's own configuration. */
async function check(program: string, configuration: string, args: string[], files: Record<string, string>) {
  const folder = temporaryFolder('lint')
  onTestFinished(folder.remove)
  for (const name of [configuration, 'package.json']) copyFileSync(name, join(folder.path, name))
  symlinkSync(resolve('node_modules'), join(folder.path, 'node_modules'))
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(folder.path, 'src', path, '..'), { recursive: true })
    writeFileSync(join(folder.path, 'src', path), text)
  }
  return JSON.parse((await run(resolve('node_modules/.bin', program), [...args, 'src'], { cwd: folder.path })).stdout)
}

test('imports that point the wrong way, and cycles, are refused in every form', async () => {
  const { summary } = await check('depcruise', '.dependency-cruiser.js', ['--output-type=json'], {
    'engine/index.ts': 'export type X = 1',
    'engine/state/state.ts': 'export type X = 1',
    'engine/model/upward.ts': "import '../state/state.ts'",
    'hot/value/type-only.ts': "export type { X } from '../../engine/index.ts'",
    'runtime/lazy.ts': "await import('../engine/index.ts')",
    'cli/allowed.ts': "import '../engine/index.ts'",
    'cli/internals.ts': "import '../engine/state/state.ts'",
    'controller/other-program.ts': "import '../cli/allowed.ts'",
    'unlisted/file.ts': "import '../engine/index.ts'",
    'api/one.ts': "import './two.ts'",
    'api/two.ts': "import './one.ts'",
    'client/a/first.ts': "import '../b/leaf.ts'",
    'client/a/leaf.ts': '',
    'client/b/second.ts': "import '../a/leaf.ts'",
    'client/b/leaf.ts': '',
  })
  const found = summary.violations.map(({ rule, from }: any) => `${rule.name} ${from.slice('src/'.length)}`)
  expect(found.toSorted()).toEqual([
    'file-cycle api/one.ts',
    'folder-cycle client/a',
    'folder-cycle client/b',
    'imports-of-cli cli/internals.ts',
    'imports-of-controller controller/other-program.ts',
    'imports-of-hot hot/value/type-only.ts',
    'imports-of-runtime runtime/lazy.ts',
    'layers-of-engine engine/model/upward.ts',
    'unlisted-folder unlisted/file.ts',
  ])
})

test.each([
  ['no-floating-promises', 'Promise.resolve(1)'],
  ['no-explicit-any', 'export let x: any'],
  ['explicit-function-return-type', 'export function f() { return 1 }'],
])('the linter enforces %s in source', async (rule, text) => {
  const { diagnostics } = await check('oxlint', '.oxlintrc.json', ['--format=json'], { 'hot/x.ts': text })
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: expect.stringContaining(rule), filename: 'src/hot/x.ts' }),
  )
})
