import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { testCloud } from '../../../testbed/cloud/cloud.ts'
import { startCluster } from '../../../testbed/cluster/kubernetes.ts'
import { startInstallation } from '../../../testbed/heat-api/installation.ts'
import { run, temporaryFolder } from '../../../testbed/process/process.ts'

const SUITES = 'testbed/heat-suites'
const MINUTE = 60_000

const rowsOf = (path: string, separator: string) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(separator))

const withoutModule = (name: string) => name.replace(/^\w+\./, '')

/** The manual names each by its class and method. */
function listedFailures() {
  const [, section = ''] = readFileSync('docs/compatibility.md', 'utf8').split("### OpenStack's tests that fail")
  return [...section.split('\n#')[0]!.matchAll(/`(\w+\.test_\w+)`/g)].map(([, name]) => name).toSorted()
}

test(
  "OpenStack's own suites pass as on Heat, apart from those that the manual lists",
  { timeout: 25 * MINUTE, retry: 0 },
  async () => {
    const cluster = await startCluster({ controllerManager: true })
    onTestFinished(() => cluster.stop())
    const { api, stop } = await startInstallation({ cluster, authUrl: (await testCloud()).connection.identity.authURL })
    onTestFinished(stop)
    const work = temporaryFolder('suites')
    onTestFinished(() => work.remove())

    const options = [`--endpoint=${api.url}/v1/{project_id}`, `--work=${work.path}`, '--timeout=420']
    const results = new Map<string | undefined, string[]>()
    const runSuites = async (...more: string[]) => {
      const { stdout, stderr } = await run(join(SUITES, 'run-suite'), [...options, ...more])
      expect(stdout, stderr).toContain('ran for')
      for (const [, name, ...rest] of rowsOf(join(work.path, 'results.tsv'), '\t')) results.set(name, rest)
    }
    const passOnHeat = ['api', 'functional', 'integration']
      .flatMap((suite) => rowsOf(join(SUITES, `baseline-${suite}.txt`), ' '))
      .flatMap(([name = '', result]) => (result === 'pass' ? name : []))
    const failed = () => passOnHeat.filter((name) => results.get(name)?.[0] !== 'pass')
    const reasons = (names: string[]) => names.map((name) => `${name}: ${results.get(name)?.join(' ')}`).join('\n')

    await runSuites('--concurrency=8')
    const unlisted = failed().filter((name) => !listedFailures().includes(withoutModule(name)))
    // Running all of them again would take too long.
    if (process.env.HEATSTACK_TEST_RETRIES && unlisted.length > 0 && unlisted.length < 10) {
      console.warn(`Retrying:\n${reasons(unlisted)}`)
      await runSuites(`--match=${unlisted.join('|')}`)
    }
    expect(failed().map(withoutModule).toSorted(), reasons(failed())).toEqual(listedFailures())
  },
)
