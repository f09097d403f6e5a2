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

/** The manual names each by its class and method. */
function listedFailures() {
  const [, section = ''] = readFileSync('docs/compatibility.md', 'utf8').split("### OpenStack's tests that fail")
  return [...section.split('\n#')[0]!.matchAll(/`(\w+\.test_\w+)`/g)].map(([, name]) => name).toSorted()
}

test(
  "OpenStack's own suites pass as on Heat, apart from those that the manual lists",
  { timeout: 25 * MINUTE },
  async () => {
    const cluster = await startCluster({ controllerManager: true })
    onTestFinished(() => cluster.stop())
    const { api, stop } = await startInstallation({ cluster, authUrl: (await testCloud()).connection.identity.authURL })
    onTestFinished(stop)
    const work = temporaryFolder('suites')
    onTestFinished(() => work.remove())

    const options = [`--endpoint=${api.url}/v1/{project_id}`, `--work=${work.path}`, '--concurrency=8', '--timeout=420']
    const { stdout, stderr } = await run(join(SUITES, 'run-suite'), options)
    expect(stdout, stderr).toContain('api: 44 pass, 0 fail')
    const results = new Map(rowsOf(join(work.path, 'results.tsv'), '\t').map(([, name, ...rest]) => [name, rest]))
    const failed = ['api', 'functional', 'integration']
      .flatMap((suite) => rowsOf(join(SUITES, `baseline-${suite}.txt`), ' '))
      .flatMap(([name = '', onHeat]) => (onHeat === 'pass' && results.get(name)?.[0] !== 'pass' ? name : []))
    const reasons = failed.map((name) => `${name}: ${results.get(name)?.join(' ')}`).join('\n')
    expect(failed.map((name) => name.replace(/^\w+\./, '')).toSorted(), reasons).toEqual(listedFailures())
  },
)
