import { expect, onTestFinished, test } from 'vitest'
import { startCluster } from '../../../testbed/cluster/kubernetes.ts'
import type { HeatClient } from '../../../testbed/heat-api/client.ts'
import { installHeatApi, startHeatApi } from '../../../testbed/heat-api/heat-api.ts'
import { holdingProxy } from '../../../testbed/heat-api/holding-proxy.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { type Simulator, startSimulator } from '../../../testbed/simulator/index.ts'
import { authUrlOf, namespaceFor, network, PATIENCE, StoredObjects, userOf } from './tenants.ts'

/** Past the two minutes for which a Secret may belong to a request that is still under way. */
const LATER_MILLIS = 300_000

/**
 * Each command's writes, in order. It has a project of its own, because the API has only a few requests under way in one
 * namespace. An update by another user has the most writes.
 */
const COMMANDS = {
  create: {
    owner: 'other',
    user: 'other',
    writes: ['POST secrets', 'POST application_credentials', 'POST secrets', 'POST heatstacks', 'PATCH secrets'],
  },
  update: {
    owner: 'demo',
    user: 'demo-member',
    writes: [
      'POST secrets',
      'POST application_credentials',
      'POST secrets',
      'PATCH heatstacks',
      'PATCH secrets',
      'DELETE secrets',
    ],
  },
  delete: { owner: 'tight', user: 'tight', writes: ['POST configmaps', 'DELETE heatstacks'] },
  abandon: { owner: 'admin', user: 'admin', writes: ['PATCH heatstacks', 'POST configmaps'] },
}

/** A stack whose command is stopped once its first `writes` have taken effect. */
interface Victim {
  readonly command: keyof typeof COMMANDS
  readonly name: string
  readonly writes: readonly string[]
  readonly seen: string[]
  id?: string
}

function victims(): Victim[] {
  return Object.entries(COMMANDS).flatMap(([command, { writes }]) =>
    writes.map((_, index) => ({
      command: command as Victim['command'],
      name: `${command}-at-${index + 1}`,
      writes: writes.slice(0, index + 1),
      seen: [],
    })),
  )
}

/** Notes a write, and says whether its answer is to be kept back. */
function isLast(all: readonly Victim[], method: string, path: string, body: string): boolean {
  const text = path + body
  const victim = all.find(({ name, id }) => text.includes(name) || text.includes(id ?? name))
  if (!victim || victim.seen.length === victim.writes.length) return false
  victim.id ??= /heatstack-credential-([-\da-f]{36})/.exec(text)?.[1]
  const [collection] = /secrets|configmaps|heatstacks|application_credentials/.exec(path) ?? []
  return victim.seen.push(`${method} ${collection}`) === victim.writes.length
}

function holdAtKeystone(simulator: Simulator, all: readonly Victim[]): () => void {
  return simulator.intercept(({ method, path, body }) =>
    method === 'POST' && path.endsWith('application_credentials') && isLast(all, method, path, JSON.stringify(body))
      ? { answer: 'none', effect: 'done' }
      : undefined,
  )
}

const pathOf = ({ name, id }: Victim) => `/stacks/${name}/${id}`

function give(client: HeatClient, victim: Victim) {
  const { command, name } = victim
  if (command === 'create') return client.send('POST', '/stacks', { stack_name: name, ...network(name) })
  if (command === 'update') return client.send('PUT', pathOf(victim), network(`${name} updated`))
  return client.send('DELETE', pathOf(victim) + (command === 'abandon' ? '/abandon' : ''))
}

/** The stack's status, and the names of its networks. A command counts from its write to the HeatStack. */
function outcomeOf({ command, name, writes }: Victim): readonly [string | undefined, string[]] {
  const isStored = command !== 'abandon' && writes.some((write) => write.endsWith('heatstacks'))
  if (command === 'create' && !isStored) return [undefined, []]
  if (command === 'create' || !isStored) return ['CREATE_COMPLETE', [name]]
  return command === 'update' ? ['UPDATE_COMPLETE', [`${name} updated`]] : ['DELETE_COMPLETE', []]
}

// One process is stopped at every write at once, each for a stack of its own, so one SIGKILL serves for all.
test(
  'killed after any write of a command, it leaves a whole stack or none, and nothing stray',
  { timeout: 300_000 },
  async () => {
    // A project is served only if one namespace of the whole cluster has its label, so the shared cluster will not do.
    const [simulator, cluster] = await Promise.all([startSimulator(), startCluster()])
    onTestFinished(() => cluster.stop())
    const stored = new StoredObjects(cluster)
    const projects = Object.values(COMMANDS).map(({ owner }) => owner)
    const namespaces = projects
    await cluster.apply(...projects.map((project) => namespaceFor(project, project)))
    const options = {
      cluster,
      namespaces,
      authUrl: authUrlOf(simulator),
      kubeconfig: await installHeatApi({ cluster, namespaces }),
    }
    const all = victims()
    let isArmed = false
    const proxy = await holdingProxy(
      options.kubeconfig,
      ({ method, path, body }) => isArmed && isLast(all, method, path, body),
    )
    const [operator, first] = await Promise.all([
      startOperator({ cluster, namespaces }),
      startHeatApi({ ...options, kubeconfig: proxy.kubeconfig }),
    ])
    onTestFinished(async () => {
      proxy.stop()
      await Promise.all([operator.kill(), first.kill(), stored.close(), simulator.stop()])
    })
    const names = [...projects, COMMANDS.update.user]
    const users = new Map(
      await Promise.all(names.map(async (name) => [name, await userOf(simulator, name, first.url)] as const)),
    )
    const ownerOf = ({ command }: Victim) => users.get(COMMANDS[command].owner)!
    const existing = all.filter(({ command }) => command !== 'create')
    await Promise.all(
      existing.map(
        async (each) => (each.id = (await ownerOf(each).build(each.name, network(each.name))).split('/')[3]),
      ),
    )

    isArmed = true
    const stopHolding = holdAtKeystone(simulator, all)
    const requests = Promise.allSettled(all.map((victim) => give(users.get(COMMANDS[victim.command].user)!, victim)))
    await expect.poll(() => all.map(({ seen }) => seen), PATIENCE).toEqual(all.map(({ writes }) => writes))
    await first.kill('SIGKILL')
    stopHolding()
    expect(await requests).toMatchObject(all.map(() => ({ status: 'rejected' })))

    const port = Number(new URL(first.url).port)
    const second = await startHeatApi({ ...options, port, clockAheadMillis: LATER_MILLIS })
    onTestFinished(async () => void (await second.kill()))
    const networks = () => projects.flatMap((project) => simulator.census(project).map(({ name }) => name))
    for (const victim of all) {
      const [status] = outcomeOf(victim)
      if (status) await ownerOf(victim).until(pathOf(victim), status)
      else expect((await ownerOf(victim).send('GET', `/stacks/${victim.name}`)).status).toBe(404)
    }
    expect(networks().toSorted()).toEqual(all.flatMap((victim) => outcomeOf(victim)[1]).toSorted())

    const expectNoStrays = async () => {
      const used = (await Promise.all(namespaces.map((name) => stored.usedSecretNames(name)))).flat()
      const afterRequests = async () => {
        await Promise.all(users.values().map((user) => user.get('/stacks')))
        return (await Promise.all(namespaces.map((name) => stored.secretNames(name)))).flat()
      }
      await expect.poll(afterRequests, { ...PATIENCE, timeout: 90_000 }).toEqual(used)
      const credentials = simulator.applicationCredentials().map(({ name }) => name)
      expect(credentials.toSorted()).toEqual(used.filter((name) => name.includes('credential')).toSorted())
    }
    await expectNoStrays()

    // What is left still takes commands, and a delete does not finish an abandon that was cut short.
    const left = all.filter((victim) => outcomeOf(victim)[1].length > 0)
    await Promise.all(left.map((victim) => ownerOf(victim).remove(pathOf(victim))))
    expect(networks()).toEqual([])
    await expectNoStrays()
    for (const name of namespaces) expect(await stored.list('secrets', name)).toEqual([])
  },
)
