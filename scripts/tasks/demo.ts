import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Command, Option } from 'commander'
import { parameterOption, parseParameters } from '../../src/cli/options/options.ts'
import { type Cluster, startCluster } from '../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { type Daemon, freePort } from '../../testbed/process/process.ts'
import { type DemoCloud, realCloud, simulatedCloud } from '../demo/cloud.ts'
import { addTroubledStacks, serveDashboard } from '../demo/dashboard.ts'
import { heatApiInstructions, serveHeatApi } from '../demo/heat-api.ts'
import { Progress } from '../demo/progress.ts'

const EXAMPLE = 'examples/three-tier/heatstack.yaml'
const STACK = 'shop'
const SLOW_DELETE_MILLIS = 60_000

/** Run last to first. */
type CleanUp = (() => Promise<void>)[]

const options = new Command('npm run demo --')
  .description(`Starts a Kubernetes API and the operator, applies ${EXAMPLE}, and cleans up.`)
  .option('--keep', "stay up until Ctrl-C, and print the KUBECONFIG and the dashboard's URL")
  .option('--cloud <name>', 'build on this cloud from your clouds.yaml instead of the simulator')
  .addOption(
    new Option('--api', "also serve Heat's API for the simulator, and print a clouds.yaml; implies --keep")
      .implies({ keep: true })
      .conflicts('cloud'),
  )
  .addOption(parameterOption())
  .parse()
  .opts<{ keep?: boolean; api?: boolean; cloud?: string; parameter?: string[] }>()

const interrupt = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort())
// A closed terminal or pipe must not stop the clean-up of a real cloud.
process.stdout.on('error', () => interrupt.abort())

function step(text: string): void {
  console.log(`\n== ${text}`)
}

async function show(cluster: Cluster, ...args: string[]): Promise<void> {
  step(`kubectl ${args.join(' ')}`)
  process.stdout.write(await cluster.kubectl(args))
}

async function applyExample(cluster: Cluster, cloud: DemoCloud, parameters: object): Promise<void> {
  step(`kubectl apply -f ${EXAMPLE}`)
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'openstack' }, stringData: cloud.secret }
  await cluster.kubectl(['create', '-f', '-'], { input: JSON.stringify(secret) })
  const spec = { cloud: { name: cloud.name }, parameters }
  const patch = ['patch', '--local', '-f', EXAMPLE, '--type=merge', '--patch', JSON.stringify({ spec }), '-o', 'json']
  process.stdout.write(await cluster.apply(await cluster.kubectl(patch)))
}

async function stayUp(cluster: Cluster, cloud: DemoCloud, cleanUp: CleanUp): Promise<void> {
  if (options.cloud === undefined) {
    step('Adding a stack that fails, and one that awaits approval')
    await addTroubledStacks(cluster, cloud, EXAMPLE)
  }
  step('kubectl heat dashboard')
  const dashboard = await serveDashboard(cluster)
  supervise(dashboard.daemon, cleanUp)
  process.stdout.write(dashboard.daemon.logs())
  step('Still running. Ctrl-C deletes every stack and stops. In another terminal:')
  console.log(`export KUBECONFIG=${cluster.kubeconfig}`)
  console.log(`export PATH="${process.cwd()}/.tools/bin:$PATH"`)
  console.log(`kubectl patch hs ${STACK} --type=merge -p '{"spec":{"parameters":{"app_servers":3}}}'`)
  console.log('kubectl get hs --watch')
  if (options.api) {
    step("Heat's API is in the catalog of this cloud:")
    console.log(heatApiInstructions(cluster, cloud))
  }
  if (!interrupt.signal.aborted) await once(interrupt.signal, 'abort')
}

/** The cluster holds the only record of what was built, so only the user may stop it while a stack remains. */
async function deleteStacks(cluster: Cluster, progress: Progress): Promise<void> {
  step('kubectl delete hs --all')
  const giveUp = new AbortController()
  const offer = setTimeout(() => {
    console.log('Still deleting. Ctrl-C now gives up, and lists what stays in the cloud.')
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => giveUp.abort())
  }, SLOW_DELETE_MILLIS).unref()
  while (!giveUp.signal.aborted) {
    try {
      const stacks = await cluster.list<{ metadata: { deletionTimestamp?: string } }>('heatstacks', '-A')
      if (stacks.length === 0) break
      const anyUntouched = stacks.some(({ metadata }) => !metadata.deletionTimestamp)
      if (anyUntouched) await cluster.kubectl(['delete', 'heatstacks', '--all', '-A', '--wait=false'])
      await progress.look()
    } catch (error) {
      // Ctrl-C also kills whichever kubectl is running at that moment.
      fail(error)
    }
    await sleep(500)
  }
  clearTimeout(offer)
  if (!giveUp.signal.aborted) return console.log('Deleted.')
  const lines = '{range .items[*].status.resources[*]}{.type} {.physicalId} {.path} {.status}{"\\n"}{end}'
  const remaining = await cluster.kubectl(['get', 'heatstacks', '-A', '-o', `jsonpath=${lines}`])
  throw new Error(`the delete did not finish; these may still be in the cloud:\n${remaining}`)
}

/** The demo ends if the program does. */
function supervise(program: Daemon, cleanUp: CleanUp): void {
  cleanUp.push(async () => {
    if ((await program.kill('SIGTERM')).code !== 0) console.error(program.logs())
  })
  void program.exited.then(() => interrupt.abort())
  interrupt.signal.throwIfAborted()
}

async function demonstrate(cleanUp: CleanUp): Promise<boolean> {
  const parameters = Object.fromEntries(parseParameters(options.parameter))
  const apiPort = options.api ? await freePort() : undefined
  const heatUrl = apiPort === undefined ? undefined : `http://127.0.0.1:${apiPort}`
  const cloud = options.cloud === undefined ? await simulatedCloud(heatUrl) : realCloud(options.cloud)
  cleanUp.push(async () => cloud.stop?.())
  step(`Using ${cloud.description}`)
  step('Starting a real Kubernetes API server')
  const cluster = await startCluster()
  cleanUp.push(() => cluster.stop())
  step('Starting the operator')
  supervise(await startOperator({ cluster, kubeconfig: cluster.kubeconfig }), cleanUp)
  if (apiPort !== undefined) {
    step(`Starting heatstack-api at ${heatUrl}`)
    supervise(await serveHeatApi(cluster, cloud, apiPort), cleanUp)
  }

  const progress = new Progress(cluster, STACK)
  cleanUp.push(() => deleteStacks(cluster, progress))
  await applyExample(cluster, cloud, parameters)
  const ready = await progress.untilSettled(interrupt.signal)
  await show(cluster, 'get', 'hs')
  step(`kubectl describe hs ${STACK} (without its templates, and the events shown above)`)
  const described = await cluster.kubectl(['describe', 'hs', STACK])
  process.stdout.write(
    described.replace(/^Spec:$[^]*?^(?=Status:$)/m, '').replace(/^ {2}Events:$[^]*?^(?= {2}\S)/m, ''),
  )
  if (options.keep) await stayUp(cluster, cloud, cleanUp)
  return ready
}

function fail(error: unknown): false {
  console.error(`demo: ${error instanceof Error ? error.message : String(error)}`)
  return false
}

const cleanUp: CleanUp = []
let succeeded = await demonstrate(cleanUp).catch((error: unknown) =>
  fail(interrupt.signal.aborted ? 'interrupted' : error),
)
for (const undo of cleanUp.reverse()) await undo().catch((error: unknown) => (succeeded = fail(error)))
process.exitCode = succeeded ? 0 : 1
