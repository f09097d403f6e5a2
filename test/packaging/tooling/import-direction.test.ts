import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { run, temporaryFolder } from '../../../testbed/process/process.ts'

const MAY_IMPORT = {
  hot: [],
  engine: ['hot'],
  openstack: ['hot'],
  resources: ['hot', 'engine', 'openstack'],
  controller: ['hot', 'engine', 'openstack', 'resources'],
  cli: ['hot', 'engine', 'openstack', 'resources', 'controller'],
} as Record<string, string[]>

/** The files that the project's own configuration refuses under `rule`. */
async function refused(rule: string, files: Map<string, string>) {
  const folder = temporaryFolder('lint')
  onTestFinished(folder.remove)
  copyFileSync('.oxlintrc.json', join(folder.path, '.oxlintrc.json'))
  symlinkSync(resolve('node_modules'), join(folder.path, 'node_modules'))
  for (const [path, text] of files) {
    mkdirSync(join(folder.path, path, '..'), { recursive: true })
    writeFileSync(join(folder.path, path), text)
  }
  const { stdout } = await run(resolve('node_modules/.bin/oxlint'), ['--format=json', 'src'], { cwd: folder.path })
  const { diagnostics } = JSON.parse(stdout) as { diagnostics: { code: string; filename: string }[] }
  return diagnostics
    .filter(({ code }) => code.includes(rule))
    .map(({ filename }) => filename)
    .sort()
}

test('the linter refuses exactly the imports that point the wrong way', async () => {
  const files = new Map<string, string>()
  const wrong: string[] = []
  for (const [from, allowed] of Object.entries(MAY_IMPORT)) {
    for (const to of Object.keys(MAY_IMPORT).filter((layer) => layer !== from)) {
      const forms = {
        [`src/${from}/${to}.ts`]: `import '../${to}/x.ts'`,
        [`src/${from}/deep/er/${to}-type.ts`]: `export type { X } from '../../../${to}/x.ts'`,
        [`src/${from}/${to}-lazy.ts`]: `await import('../${to}/x.ts')`,
      }
      for (const [path, text] of Object.entries(forms)) files.set(path, text)
      if (!allowed.includes(to)) wrong.push(...Object.keys(forms))
    }
  }
  expect(await refused('no-restricted-imports', files)).toEqual(wrong.sort())
})

test.each([
  ['no-floating-promises', 'Promise.resolve(1)'],
  ['no-explicit-any', 'export let x: any'],
  ['explicit-function-return-type', 'export function f() { return 1 }'],
])('the linter enforces %s in source', async (rule, text) => {
  expect(await refused(rule, new Map([['src/hot/x.ts', text]]))).toEqual(['src/hot/x.ts'])
})
