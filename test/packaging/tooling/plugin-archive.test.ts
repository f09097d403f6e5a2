import { createHash } from 'node:crypto'
import { cpSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { load } from 'js-yaml'
import { expect, onTestFinished, test } from 'vitest'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf, run, temporaryFolder } from '../../../testbed/process/process.ts'
import { builtPlugin } from '../../unit/cli/built.ts'

test('the archive that the krew manifest names runs by itself', { timeout: 120_000 }, async () => {
  const { path, remove } = temporaryFolder('archive')
  onTestFinished(remove)
  const tree = resolve(await builtPlugin(), '../..')
  for (const file of ['LICENSE', 'package-lock.json']) cpSync(file, join(tree, file))
  await outputOf(process.execPath, [resolve('scripts/plugin-archive.ts'), path, 'https://example.com/v1'], {
    cwd: tree,
  })
  const { spec } = load(readFileSync(join(path, 'heat.yaml'), 'utf8')) as KubeObject
  const [{ uri, sha256, bin }] = spec.platforms
  const archive = uri.replace('https://example.com/v1', path)
  expect(createHash('sha256').update(readFileSync(archive)).digest('hex')).toBe(sha256)
  await outputOf('tar', ['-xzf', archive, '-C', path])

  const heat = (...args: string[]) => run(join(path, bin), args)
  expect(`v${(await heat('--version')).stdout.trim()}`).toBe(spec.version)
  expect((await heat('validate', '-t', 'examples/three-tier/template.yaml')).stdout).toContain('is valid')
  expect((await heat('list', '--kubeconfig', join(path, 'absent'))).stderr).toContain(join(path, 'absent'))
  // These are loaded only for a terminal.
  const script = "for (const name of ['string-width', 'wrap-ansi', 'log-update']) require(name)"
  expect(await run(process.execPath, ['-e', script], { cwd: path })).toMatchObject({ code: 0 })
})
