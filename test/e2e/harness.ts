import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { KubeConfig } from '@kubernetes/client-node'
import { pino } from 'pino'
import { afterAll, beforeAll, expect, test as base, vi } from 'vitest'
import { HEAT_STACKS } from '../../src/api/heat-stack.ts'
import type { SpecInput } from '../../src/api/spec.ts'
import { KubeClient } from '../../src/kube/client.ts'
import { Informer } from '../../src/kube/informer.ts'
import { type Collection, CONFIG_MAPS, pathOf, SECRETS } from '../../src/kube/objects.ts'
import { api, testCloud } from '../../testbed/cloud/cloud.ts'
import { brokenConditionRules } from '../../testbed/engine/conditions.ts'
import { type ClusterClient, type KubeObject, Namespace, sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { type Operator, startOperator } from '../../testbed/operator/operator.ts'

export const PATIENCE = { timeout: 90_000, interval: 200 }
export const CLOUD = { secretRef: { name: 'openstack' }, name: 'demo' }

const COLLECTIONS: Record<string, Collection> = { hs: HEAT_STACKS, secret: SECRETS, configmap: CONFIG_MAPS }

export function hot(body: object): string {
  return JSON.stringify({ heat_template_version: '2021-04-16', ...body })
}

/** A template whose output `value` is its parameter `value`. */
export function echo(type = 'string'): string {
  return hot({
    parameters: { value: { type } },
    resources: { held: { type: 'OS::Heat::Value', properties: { value: { get_param: 'value' } } } },
    outputs: { value: { value: { get_attr: ['held', 'value'] } } },
  })
}

export function heatStack(name: string, spec: SpecInput, metadata: object = {}) {
  return { apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name, ...metadata }, spec }
}

export function configMap(name: string, data: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data }
}

export function secret(name: string, stringData: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData }
}

export function credentials(edit = (cloudsYaml: string) => cloudsYaml) {
  return secret('openstack', { 'clouds.yaml': edit(readFileSync(process.env.HEATSTACK_TEST_CLOUDS!, 'utf8')) })
}

export function ready({ status }: KubeObject): KubeObject {
  return status.conditions?.find(({ type }: KubeObject) => type === 'Ready')
}

/** One test's namespace, with every version of its HeatStacks that the API server has announced. */
export class Site extends Namespace {
  readonly history: KubeObject[] = []
  readonly #stacks = new Map<string, KubeObject>()
  readonly #client: KubeClient

  constructor(kubeconfig: string, name: string, client: KubeClient) {
    super(kubeconfig, name)
    this.#client = client
  }

  /** Changes go through kubectl. Reads are many, and kubectl is slow to start. */
  override async get<T = KubeObject>(kind: string, name: string) {
    return (await this.#client.find(pathOf(COLLECTIONS[kind]!, { namespace: this.name, name }))) as T | undefined
  }

  record(name: string, object?: KubeObject) {
    if (object) this.history.push(object)
    this.#stacks.set(name, object)
  }

  /** The stack, once its status describes its current generation, has this reason, and passes `test`. */
  async until(name: string, reason: string, test = (_stack: KubeObject): unknown => true): Promise<KubeObject> {
    // The watch may be behind the change that the caller has just made.
    const live = await this.get('hs', name)
    const floor = Number(live?.metadata.resourceVersion ?? 0)
    for (const deadline = Date.now() + PATIENCE.timeout; Date.now() < deadline; await sleep(25)) {
      const stack = this.#stacks.get(name)
      if (!stack || Number(stack.metadata.resourceVersion) < floor) continue
      const current = stack.status.observedGeneration === stack.metadata.generation
      if (current && ready(stack)?.reason === reason && test(stack)) return stack
    }
    throw new Error(`${name} never became ${reason}: ${JSON.stringify(this.#stacks.get(name)?.status, null, 2)}`)
  }

  untilOutput(name: string, value: unknown) {
    return this.until(name, 'Succeeded', ({ status }) => status.outputs?.value === value)
  }

  patch(name: string, patch: object) {
    return this.kubectl(['patch', 'hs', name, '--type=merge', '-p', JSON.stringify(patch)])
  }

  request(name: string, request: string, value: string = randomUUID()) {
    return this.kubectl(['annotate', '--overwrite', 'hs', name, `heatstack.dev/${request}=${value}`])
  }

  state() {
    return this.list('secrets', '-l', 'heatstack.dev/state-of')
  }

  /** A stack with one network, named after this namespace. */
  networkStack(spec: Partial<SpecInput> = {}) {
    const inline = hot({
      resources: { net: { type: 'OS::Neutron::Net', properties: { name: this.name } } },
      outputs: { value: { value: { get_resource: 'net' } } },
    })
    return heatStack('net', { cloud: CLOUD, template: { inline }, ...spec })
  }

  /** Gives the network's id. */
  async buildNetwork(spec?: Partial<SpecInput>): Promise<string> {
    await this.apply(credentials(), this.networkStack(spec))
    return (await this.until('net', 'Succeeded')).status.outputs.value
  }

  /** The ids of this namespace's networks, as the cloud has them. */
  async networks() {
    const neutron = api((await testCloud()).cloud, 'network')
    return (await neutron.list(['networks'], 'networks', { query: { name: this.name } })).map(({ id }) => String(id))
  }

  async deleteNetworks() {
    const neutron = api((await testCloud()).cloud, 'network')
    for (const id of await this.networks()) await neutron.delete(['networks', id])
  }
}

export interface Suite {
  readonly cluster: ClusterClient
  /** With the roles of deploy/, and no others. */
  start(sites: readonly Site[], ...args: string[]): Promise<Operator>
  /** Runs every site of the file, unless the file starts its own. */
  operator: Operator
}

async function createSites(cluster: ClusterClient, count: number, signal: AbortSignal): Promise<Site[]> {
  const names = Array.from({ length: count }, () => `e2e-${randomUUID().slice(0, 8)}`)
  const items = names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }))
  await cluster.kubectl(['create', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) })
  const config = new KubeConfig()
  config.loadFromFile(cluster.kubeconfig)
  const client = new KubeClient(config)
  const sites = new Map(names.map((name) => [name, new Site(cluster.kubeconfig, name, client)]))
  signal.addEventListener('abort', () => void client.close())
  await new Informer({
    client,
    log: pino({ level: 'silent' }),
    collection: HEAT_STACKS,
    namespaces: names,
    keep: (object) => object,
    onChange: ({ namespace, name }, object) => sites.get(namespace)?.record(name, object),
  }).start(signal)
  return [...sites.values()]
}

/**
 * A `test` whose `site` is a fresh namespace, of which the file may use `sites`. Every status written there is held to
 * the rules of conditions.
 */
export function endToEnd(options: SuiteOptions) {
  const { sites: count, shareOperator = true, args: sharedArgs = [], cluster: connect = sharedCluster } = options
  // A file's tests run side by side, so each may take as long as all of them.
  vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 })
  const finished = new AbortController()
  const operators: Operator[] = []
  let suite: Suite
  let free: Site[] = []
  beforeAll(async () => {
    const cluster = await connect()
    // A test that is retried takes fresh sites.
    const spare = Number(process.env.HEATSTACK_TEST_RETRIES ?? 0) * Math.min(count, 10)
    const sites = await createSites(cluster, count + spare, finished.signal)
    const start = async (namespaces: readonly Site[], ...args: string[]) => {
      const operator = await startOperator({ cluster, namespaces, args: ['--settle-time=1s', ...args] })
      operators.push(operator)
      return operator
    }
    free = sites
    suite = {
      cluster,
      start,
      operator: (shareOperator ? await start(sites, '--log-level=debug', ...sharedArgs) : undefined)!,
    }
  })
  afterAll(async () => {
    finished.abort()
    await Promise.all(operators.map((operator) => operator.kill()))
    const lines = operators.flatMap((operator) => operator.logs().split('\n'))
    expect(lines.filter((line) => /"level":"error"|is forbidden: User/.test(line))).toEqual([])
  })
  return base.extend<{ site: Site; otherSite: Site; suite: Suite }>({
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
    suite: ({}, use) => use(suite),
    // oxlint-disable-next-line no-empty-pattern -- as above
    async otherSite({}, use) {
      const site = free.pop()
      if (!site) throw new Error('this file needs more sites')
      await use(site)
    },
    async site({ task }, use) {
      const site = free.pop()
      if (!site) throw new Error('this file needs more sites')
      const logs = () => operators.flatMap((operator) => operator.logs().split('\n'))
      await use(site)
      if (task.result?.state === 'fail')
        console.log(
          logs()
            .filter((line) => line.includes(`"namespace":"${site.name}"`))
            .join('\n'),
        )
      if (site.history.some(({ spec }) => spec.cloud)) await site.deleteNetworks()
      const broken = site.history.flatMap((stack) => brokenConditionRules(stack).map((rule) => [rule, stack.status]))
      expect(broken).toEqual([])
    },
  })
}

interface SuiteOptions {
  readonly sites: number
  readonly shareOperator?: boolean
  /** More flags for the shared operator. */
  readonly args?: readonly string[]
  readonly cluster?: () => Promise<ClusterClient>
}
