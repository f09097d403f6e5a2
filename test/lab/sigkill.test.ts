import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { Dice } from '../../testbed/engine/virtual-clock.ts'
import { type HeatStack, StackWatch } from '../conformance/lifecycle/stack-watch.ts'
import { api } from '../../testbed/cloud/cloud.ts'
import { CORE_OBJECTS, everyCoreType, type Variant } from '../../testbed/cloud/every-core-type.ts'
import { sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { emptyProject } from './empty-project.ts'

const KILLS = Number(process.env.SIGKILLS ?? 8)
const STEP_MILLIS = 900_000

const ROUND: [Variant | undefined, string][] = [
  [{ userData: 'one', edition: 1 }, 'CREATE_COMPLETE'],
  [{ userData: 'two', edition: 2 }, 'UPDATE_COMPLETE'],
  [{ userData: 'three', edition: 3, broken: true }, 'ROLLBACK_COMPLETE'],
  [undefined, 'gone'],
]

async function census(cloud: Cloud): Promise<Record<string, number>> {
  const count = async (collection: string) => {
    const key = collection.replace('os-', '').replaceAll('-', '_')
    const service = collection === 'volumes' ? 'volume' : /^(os-|servers)/.test(collection) ? 'compute' : 'network'
    const query = service === 'network' ? { project_id: cloud.projectId } : {}
    return [collection, (await api(cloud, service).list([collection], key, { query })).length] as const
  }
  // Neutron makes a project's default security group when its groups are first listed.
  await count('security-groups')
  return Object.fromEntries(await Promise.all(Object.keys(CORE_OBJECTS).map(count)))
}

test(
  `${KILLS} SIGKILLs at random moments leave exactly one object a resource, and none after the delete`,
  { timeout: 7_200_000 },
  async () => {
    const name = `sigkill-${randomUUID().slice(0, 8)}`
    const seed = Number(process.env.SIGKILL_SEED ?? Date.now() % 100_000)
    const dice = new Dice(seed)
    const [{ variables, cloud, remove }, cluster] = await Promise.all([emptyProject(name), sharedCluster()])
    onTestFinished(remove)
    const namespace = await cluster.namespace()
    await namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'cloud' }, stringData: variables })
    const watch = new StackWatch(namespace)
    const start = () => startOperator({ cluster, namespaces: [namespace] })
    let operator = await start()
    onTestFinished(async () => {
      watch.stop()
      await operator.kill()
    })
    const before = await census(cloud)
    const added = async () =>
      Object.fromEntries(Object.entries(await census(cloud)).map(([kind, count]) => [kind, count - before[kind]!]))
    const kills: Record<string, number> = {}
    let killed = 0

    for (let round = 1; killed < KILLS; round++) {
      const stack = `round-${round}`
      for (const [step, [variant, end]] of ROUND.entries()) {
        const template = { inline: variant && JSON.stringify(everyCoreType(name, variant)) }
        const spec = { cloud: { secretRef: { name: 'cloud' } }, rollbackOnFailure: true, template }
        if (variant)
          await namespace.apply({ apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: stack }, spec })
        else await namespace.kubectl(['delete', 'hs', stack, '--wait=false'])
        const atRest = ({ status }: HeatStack) =>
          variant !== undefined &&
          status?.observedGeneration === step + 1 &&
          !status.conditions?.some(({ type }) => type === 'Reconciling')
        const ending = watch.until(stack, atRest, STEP_MILLIS)
        for (let left = Math.min(Math.max(2, Math.ceil(KILLS / 8)), KILLS - killed); left > 0; left--) {
          if (await Promise.race([ending.then(() => true), sleep(200 + dice.below(3500), false)])) break
          await operator.kill('SIGKILL')
          kills[end] = (kills[end] ?? 0) + 1
          killed++
          operator = await start()
        }
        const { status } = (await ending) ?? {}
        expect(status?.stackStatus ?? 'gone', `seed ${seed}: ${status?.stackStatusReason}`).toBe(end)
        const expected = Object.fromEntries(
          Object.entries(CORE_OBJECTS).map(([kind, count]) => [kind, variant ? count : 0]),
        )
        await expect.poll(added, { timeout: 45_000, interval: 5000, message: `seed ${seed}, ${end}` }).toEqual(expected)
        const server = status?.resources?.find(({ path }) => path === 'server')?.physicalId
        if (status)
          expect(status.outputs).toEqual({ port_holder: server, disk_holder: server, address_target: '10.71.0.9' })
      }
      expect(watch.brokenRules(stack)).toEqual([])
    }
    console.log(`seed ${seed}: killed on the way to`, kills)
  },
)
