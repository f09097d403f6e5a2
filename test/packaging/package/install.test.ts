import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startDashboard } from '../../../testbed/dashboard/dashboard.ts'
import { startChromium } from '../../../testbed/horizon/chromium.ts'
import { answersOk, Daemon, freePort, outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { authUrlOf, expectRunsStack } from '../built-api.ts'

const folder = temporaryFolder('package')
const source = join(folder.path, 'source')
const QUIET = ['--prefer-offline', '--no-audit', '--no-fund']
afterAll(folder.remove)

/** A repository of the working tree as it is now, committed or not, with nothing built or installed. */
beforeAll(async () => {
  const files = await outputOf('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of files.split('\0').filter(existsSync)) cpSync(file, join(source, file))
  const git = (...args: string[]) =>
    outputOf('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: source })
  await git('init')
  await git('add', '.')
  await git('commit', '--no-gpg-sign', '--message=Snapshot')
})

async function tarball() {
  await outputOf('npm', ['ci', '--ignore-scripts', ...QUIET], { cwd: source })
  await outputOf('npm', ['pack', '--pack-destination', folder.path], { cwd: source })
  return join(
    folder.path,
    readdirSync(folder.path).find((name) => name.endsWith('.tgz'))!,
  )
}

describe.each([
  ['tarball', tarball],
  ['git', async () => `git+file://${source}`],
])('installed from %s', (name, specifier) => {
  const cwd = join(folder.path, name)
  const installed = join(cwd, 'node_modules/heatstack-operator')
  const program = (command: string, ...args: string[]) =>
    outputOf(join(cwd, 'node_modules/.bin', command), args, { cwd })

  beforeAll(async () => {
    mkdirSync(cwd)
    writeFileSync(join(cwd, 'package.json'), '{}')
    await outputOf('npm', ['install', ...QUIET, await specifier()], { cwd })
  })

  test('holds the programs and the manifests, and no tests or simulator', () => {
    const entries = readdirSync(installed).filter((entry) => !['README.md', 'node_modules'].includes(entry))
    expect(entries.sort()).toEqual(['LICENSE', 'argocd', 'bin', 'crds', 'deploy', 'dist', 'package.json'])
    for (const manifests of ['crds', 'deploy'])
      expect(readdirSync(join(installed, manifests))).toEqual(readdirSync(manifests))
  })

  test('the controller runs', async () => {
    expect(await program('heatstack-operator', '--help')).toContain('--allow-network')
  })

  test('heatstack-api runs', async () => {
    expect(await program('heatstack-api', '--help')).toContain('--auth-url')
  })

  // Both installs have the same built files.
  test.runIf(name === 'tarball')(
    'heatstack-api and the operator build a stack together, and the dashboard runs',
    async () => {
      const [cluster, simulator] = await Promise.all([startCluster(), startSimulator()])
      onTestFinished(async () => void (await Promise.all([cluster.stop(), simulator.stop()])))
      const start = (command: string, ...args: string[]) => {
        const env = { KUBECONFIG: cluster.kubeconfig }
        const daemon = new Daemon(
          join(cwd, 'node_modules/.bin', command),
          ['--allow-network=127.0.0.0/8', ...args],
          env,
        )
        onTestFinished(async () => void (await daemon.kill()))
        return daemon
      }
      const address = `127.0.0.1:${await freePort()}`
      start('heatstack-operator')
      const api = start('heatstack-api', `--address=${address}`, `--auth-url=${authUrlOf(simulator)}`, '--all-projects')
      await api.untilReady(() => answersOk(`http://${address}/readyz`))
      await expectRunsStack(`http://${address}`, simulator)
      expect(await api.kill('SIGTERM')).toEqual({ code: 0, signal: null })

      const { url, daemon } = await startDashboard(join(cwd, 'node_modules/.bin/kubectl-heat'), cluster.kubeconfig)
      const browser = await startChromium()
      onTestFinished(async () => void (await Promise.all([browser.close(), daemon.kill()])))
      const page = await browser.newPage()
      await page.goto(`${url}create`)
      // This needs the pages, the editor's own file and the thread that validates.
      await page.getByText('The input is valid').waitFor()
      expect(await page.locator('.cm-content').textContent()).toContain('heat_template_version')
      expect(readFileSync(join(installed, 'dist/cli/dashboard/licenses.txt'), 'utf8')).toMatch(/^preact \S+ MIT$/m)
    },
  )

  test('the plugin validates the example and makes its manifest', async () => {
    const template = join(source, 'examples/three-tier/template.yaml')
    expect(await program('kubectl-heat', 'validate', '-t', template)).toContain('is valid')
    expect(await program('kubectl-heat', 'manifest', 'shop', '-t', template, '--cloud-secret', 'openstack')).toBe(
      readFileSync('examples/three-tier/heatstack.yaml', 'utf8'),
    )
  })
})
