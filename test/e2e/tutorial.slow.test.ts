import { copyFileSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startCluster } from '../../testbed/cluster/kubernetes.ts'
import { ACCOUNT, HOME } from '../../testbed/operator/install.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { run, type RunOptions, temporaryFolder } from '../../testbed/process/process.ts'
import { follow } from '../packaging/manual.ts'
import { builtPlugin } from '../unit/cli/built.ts'

interface Example {
  readonly command: string
  readonly output: string
}

const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g

/** The commands in the page's `console` blocks, each with the output that is shown for it, by heading. */
function readSteps(): Map<string, Example[]> {
  const [, ...sections] = readFileSync('docs/tutorial.md', 'utf8').split(/^## /m)
  return new Map(
    sections.map((section) => {
      const blocks = [...section.matchAll(/^```console\n([^]*?)^```/gm)].map(([, block]) => block).join('')
      const examples = [...blocks.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)]
      const heading = section.slice(0, section.indexOf('\n'))
      return [heading, examples.map(([, command = '', output = '']) => ({ command, output }))]
    }),
  )
}

function withoutVaryingParts(text: string): string {
  return text
    .replace(UUID, 'UUID')
    .replace(/^\d{4}-\S+Z/gm, 'TIME')
    .replace(/ (\d+[ms])+$/gm, ' AGE')
}

/** On the page, `...` stands for any lines, or for the rest of a line. */
function patternOf(output: string): RegExp {
  const lines = withoutVaryingParts(output).split('\n').slice(0, -1)
  const parts = lines.map((line) =>
    line === '...' ? '(?:.*\\n)*' : `${line.replace(/[^\w ]/g, '\\$&').replace(/(\\\.){3}$/, '.*')}\\n`,
  )
  return new RegExp(`^${parts.join('')}$`)
}

/** `ids` pairs each id on the page with the real one, so that an id which the page repeats must really repeat. */
async function expectOutput({ command, output }: Example, options: RunOptions, ids: Map<string, string>) {
  const { stdout } = await run('sh', ['-c', `exec 2>&1; ${command}`], options)
  expect(withoutVaryingParts(stdout), `${command}\n${stdout}`).toMatch(patternOf(output))
  for (const [index, shown] of (output.match(UUID) ?? []).entries()) {
    const real = stdout.match(UUID)![index]!
    expect(real, command).toBe(ids.get(shown) ?? real)
    ids.set(shown, real)
  }
}

test("the tutorial's commands print what the page shows", async () => {
  // The tutorial installs the CRD and uses the default namespace, so it cannot share a cluster.
  const cluster = await startCluster({ crds: false })
  onTestFinished(() => cluster.stop())
  const folder = temporaryFolder('tutorial')
  onTestFinished(folder.remove)
  symlinkSync(resolve('deploy'), join(folder.path, 'deploy'))
  copyFileSync(process.env.HEATSTACK_TEST_CLOUDS!, join(folder.path, 'clouds.yaml'))
  // The built plugin stands in for step 1, whose `npm install --global` would change this machine.
  const PATH = [dirname(await builtPlugin()), dirname(process.execPath), process.env.PATH].join(delimiter)
  const options = { cwd: folder.path, env: { PATH, KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: folder.path } }
  const ids = new Map<string, string>()
  const steps = readSteps()
  expect([...steps].filter(([, examples]) => examples.length === 0)).toEqual([['1. Install the plugin', []]])

  for (const [heading, examples] of steps) {
    if (heading === '3. Store your credentials') {
      // The cluster has no kubelet, so the operator runs as a process, with the account that step 2 installed.
      const operator = await startOperator({ cluster, kubeconfig: await cluster.kubeconfigFor(HOME, ACCOUNT) })
      onTestFinished(async () => void (await operator.kill()))
    }
    if (heading === '4. Create a stack') await follow('tutorial.md', heading, options)
    for (const example of examples) await expectOutput(example, options, ids)
  }
  expect(ids.size).toBe(1)
  expect(await cluster.list('heatstacks')).toEqual([])
}, 300_000)
