import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { HEAT_STACKS } from '../../../src/api/heat-stack.ts'
import { CONFIG_MAPS, pathOf } from '../../../src/kube/objects.ts'
import { directClient } from '../../../testbed/cluster/faulty-proxy.ts'
import { type KubeObject, type Namespace, sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { type Operator, startOperator } from '../../../testbed/operator/operator.ts'
import { residentMib } from '../../../testbed/process/memory-cap.ts'
import { heatStack, ready } from '../harness.ts'
import { ROWS } from './rows.ts'
import { surroundingsIn } from './surroundings.ts'

const MINUTE = 60_000

const trials = Object.entries(ROWS)
  .flatMap(([name, row]) => (['under', 'over'] as const).map((side) => ({ name, row, side, size: row[side] })))
  .filter(({ row, side }) => process.env.MEMORY_EXTREMES || !row.costly?.includes(side))

describe.runIf(process.platform === 'linux')("under the memory limit of the operator's Pod", () => {
  // The trials share one namespace and one operator, which must therefore give back what each has taken.
  let namespace: Namespace
  let operator: Operator | undefined
  beforeAll(async () => void (namespace = await (await sharedCluster()).namespace()))
  afterAll(() => operator?.kill())

  async function until(running: Operator, probe: () => Promise<KubeObject>): Promise<KubeObject> {
    const died = () =>
      running.cap!.exceeded ? 'killed at its limit' : /^.*(out of memory|"level":"error").*/m.exec(running.logs())?.[0]
    const found = await vi.waitUntil(async () => died() ?? (await probe()), { timeout: 10 * MINUTE, interval: 100 })
    if (!died()) return found
    operator = undefined
    await running.kill()
    throw new Error(`the operator failed: ${died()}`)
  }

  test.for(trials)('$name: $size is $side the limit', { timeout: 20 * MINUTE }, async (trial) => {
    const { row, side, size } = trial
    const cluster = await sharedCluster()
    const running = (operator ??= await startOperator({
      cluster,
      namespaces: [namespace],
      args: ['--settle-time=1ms', '--log-level=warn'],
      capped: true,
    }))
    const client = directClient(cluster)
    const name = `trial-${randomUUID()}`
    const path = pathOf(HEAT_STACKS, { namespace: namespace.name, name })
    const outcome = async () => {
      const stack: KubeObject = await client.find(path)
      const current = stack.status.observedGeneration === stack.metadata.generation
      return current && ready(stack).reason !== 'Progressing' && ready(stack)
    }
    const [first, ...updates] = [await row.spec(size, await surroundingsIn(namespace.name, client))].flat()
    const began = performance.now()
    const { metadata } = await client.create(
      pathOf(HEAT_STACKS, { namespace: namespace.name }),
      heatStack(name, first!),
    )
    let condition: KubeObject
    let seconds: string
    try {
      condition = await until(running, outcome)
      for (const spec of updates) {
        expect(condition).toMatchObject({ status: 'True' })
        await client.patch(path, { spec })
        condition = await until(running, outcome)
      }
      seconds = ((performance.now() - began) / 1000).toFixed(1)
    } finally {
      await client.delete(path, metadata.uid)
      if (operator) await until(running, async () => !(await client.find(path, { metadataOnly: true })))
    }
    expect(condition).toMatchObject(
      side === 'under'
        ? { status: 'True', message: expect.any(String) }
        : { status: 'False', message: expect.stringContaining(row.refusal) },
    )
    if (!process.env.MEMORY_EXTREMES) return
    const peak = Math.round(residentMib(running.pid, 'VmHWM'))
    console.info(`${trial.name}, ${side}: ${seconds} s; peak so far ${peak} of ${running.cap!.description}`)
  })
})

test('past 8 requests to Kubernetes for a namespace, and past 32 in all, a request waits for its turn', async () => {
  const client = directClient(await sharedCluster())
  const started: string[] = []
  const ask = (namespace: string) =>
    client.find(pathOf(CONFIG_MAPS, { namespace, name: 'none' }), { onStart: () => started.push(namespace) })
  const namespaces = ['a', 'b', 'c', 'd', 'e']
  const answers = namespaces.flatMap((namespace) => Array.from({ length: 9 }, () => ask(namespace)))
  await new Promise((resolve) => setImmediate(resolve))
  expect(namespaces.map((name) => started.filter((each) => each === name).length)).toEqual([8, 8, 8, 8, 0])
  await Promise.all(answers)
  expect(started).toHaveLength(45)
})
