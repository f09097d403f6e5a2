import { EventEmitter, once } from 'node:events'
import { KubeConfig } from '@kubernetes/client-node'
import { pino } from 'pino'
import { HEAT_STACKS, type HeatStack, statusOf } from '../src/api/heat-stack.ts'
import { API_VERSION, KIND } from '../src/api/names.ts'
import { KubeClient } from '../src/kube/client.ts'
import { Informer } from '../src/kube/informer.ts'
import { keyOf, type ObjectName, pathOf, SECRETS } from '../src/kube/objects.ts'
import { type Cluster, startCluster } from '../testbed/cluster/kubernetes.ts'
import { type Simulator, type SimulatorOptions, startSimulator } from '../testbed/simulator/index.ts'
import { MeasuredOperator } from './operator.ts'
import { line } from './report.ts'
import { independentValues } from './templates.ts'

export const NAMESPACE = 'default'
export const CLOUD = { secretRef: { name: 'openstack' }, name: 'other' }

export function stackNamed(name: string, namespace: string = NAMESPACE): ObjectName {
  return { namespace, name }
}

/** A Kubernetes API whose etcd syncs every write, the operator, and a user who watches. */
export class Rig {
  readonly cluster: Cluster
  readonly client: KubeClient
  operator: MeasuredOperator
  readonly #changes = new EventEmitter().setMaxListeners(0)
  readonly #finished = new AbortController()
  readonly #outOfMemory = Promise.withResolvers<never>()
  readonly #stacks: Informer<HeatStack, HeatStack>

  private constructor(cluster: Cluster, operator: MeasuredOperator) {
    const config = new KubeConfig()
    config.loadFromFile(cluster.kubeconfig)
    this.cluster = cluster
    this.operator = this.#watched(operator)
    this.client = new KubeClient(config, undefined, { perNamespace: 24 })
    this.#stacks = new Informer({
      client: this.client,
      log: pino({ level: 'silent' }),
      collection: HEAT_STACKS,
      namespaces: [],
      keep: (object): HeatStack => object,
      onChange: (name): void => void this.#changes.emit(keyOf(name)),
    })
  }

  /** `args` are the operator's. */
  static async run<T>(args: readonly string[], work: (rig: Rig) => Promise<T>): Promise<T> {
    const cluster = await startCluster({ durable: true })
    const rig = new Rig(cluster, await MeasuredOperator.start(cluster.kubeconfig, args))
    try {
      await rig.#stacks.start(rig.#finished.signal)
      // The API server holds back the first object of a new kind for two seconds.
      await rig.create(stackNamed('first'), { template: { inline: independentValues(1) } })
      await rig.delete(stackNamed('first'))
      line("the operator's memory limit", rig.operator.cap.description)
      return await Promise.race([work(rig), rig.#outOfMemory.promise])
    } finally {
      rig.#finished.abort()
      await Promise.all([rig.operator.kill('SIGTERM'), rig.client.close()])
      await cluster.stop()
    }
  }

  async restartOperator(args: readonly string[] = [], kubeconfig: string = this.cluster.kubeconfig): Promise<void> {
    await this.operator.kill('SIGTERM')
    this.operator = this.#watched(await MeasuredOperator.start(kubeconfig, args))
  }

  async addNamespace(name: string): Promise<void> {
    await this.client.create('/api/v1/namespaces', { metadata: { name } })
  }

  async addCloud(cloudsYaml: string): Promise<void> {
    const secret = { metadata: CLOUD.secretRef, stringData: { 'clouds.yaml': cloudsYaml } }
    await this.client.create(pathOf(SECRETS, { namespace: NAMESPACE }), secret)
  }

  /** The simulator is the cloud that `CLOUD` names, until the work ends. */
  async withSimulator(options: SimulatorOptions, work: (simulator: Simulator) => Promise<void>): Promise<void> {
    const simulator = await startSimulator({ log: false, ...options })
    try {
      await this.addCloud(simulator.cloudsYaml)
      await work(simulator)
    } finally {
      await simulator.stop()
    }
  }

  /** Gives the reason that the stack comes to rest with. */
  async submit(stack: ObjectName, spec: object): Promise<string> {
    const object = { apiVersion: API_VERSION, kind: KIND, metadata: stack, spec }
    const created = await this.client.create(pathOf(HEAT_STACKS, { namespace: stack.namespace }), object)
    return this.#atRest(stack, created.metadata.generation)
  }

  async create(stack: ObjectName, spec: object): Promise<void> {
    this.#requireSuccess(stack, await this.submit(stack, spec))
  }

  /** `spec` is merged into the one that the stack has. */
  async update(stack: ObjectName, spec: object): Promise<void> {
    const patched = await this.client.patch(pathOf(HEAT_STACKS, stack), { spec })
    this.#requireSuccess(stack, await this.#atRest(stack, patched.metadata.generation))
  }

  async delete(stack: ObjectName): Promise<void> {
    await this.client.delete(pathOf(HEAT_STACKS, stack), this.#stacks.get(stack)?.metadata.uid ?? '')
    while (this.#stacks.get(stack)) await once(this.#changes, keyOf(stack))
  }

  /** A workload would otherwise wait for ever on an operator that its limit has killed. */
  #watched(operator: MeasuredOperator): MeasuredOperator {
    const { cap, exited } = operator
    void exited.then(() => {
      if (cap.exceeded)
        this.#outOfMemory.reject(new Error(`the operator was killed at its limit of ${cap.description}`))
    })
    return operator
  }

  async #atRest(stack: ObjectName, generation: number | undefined): Promise<string> {
    for (;;) {
      const object = this.#stacks.get(stack)
      const status = object && statusOf(object)
      const verdict = status?.conditions?.find(
        ({ type, status: holds }) => holds === 'True' && /^(Ready|Stalled)$/.test(type),
      )
      if (verdict && status?.observedGeneration === generation) return verdict.reason
      await once(this.#changes, keyOf(stack))
    }
  }

  #requireSuccess(stack: ObjectName, reason: string): void {
    if (reason === 'Succeeded') return
    const object = this.#stacks.get(stack)
    throw new Error(`${keyOf(stack)} ended ${reason}: ${JSON.stringify(object && statusOf(object).failure)}`)
  }
}
