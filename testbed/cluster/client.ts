import { randomBytes } from 'node:crypto'
import { readFile, rename, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Outcome, outputOf, run } from '../process/process.ts'

/** Whatever `JSON.parse` gives: tests read objects of every kind, field by field. */
export type KubeObject = ReturnType<typeof JSON.parse>

export interface KubectlOptions {
  readonly input?: string
}

export interface WaitOptions {
  readonly timeoutMillis?: number
}

/** A cluster, or one of its namespaces, as a user of real kubectl sees it. */
export class ClusterClient {
  readonly kubeconfig: string
  readonly #flags: readonly string[]

  constructor(kubeconfig: string, namespace?: string) {
    this.kubeconfig = kubeconfig
    const cache = join(dirname(kubeconfig), 'cache')
    this.#flags = [
      `--kubeconfig=${kubeconfig}`,
      `--cache-dir=${cache}`,
      ...(namespace ? [`--namespace=${namespace}`] : []),
    ]
  }

  /** Standard output. Throws with standard error unless kubectl exits with 0. */
  kubectl(args: readonly string[], options?: KubectlOptions): Promise<string> {
    return outputOf('kubectl', [...this.#flags, ...args], options)
  }

  tryKubectl(args: readonly string[], options?: KubectlOptions): Promise<Outcome> {
    return run('kubectl', [...this.#flags, ...args], options)
  }

  /** Each manifest is YAML text or an object. */
  apply(...manifests: readonly (string | object)[]): Promise<string> {
    const documents = manifests.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)))
    // kubectl reads input that starts with a brace as a JSON stream, which has no document separators.
    // Reading the cluster's OpenAPI documents is most of kubectl's work. Text may come from an example, so it is checked.
    const quick = manifests.some((item) => typeof item === 'string')
      ? []
      : ['--validate=false', '--openapi-patch=false']
    return this.kubectl(['apply', ...quick, '-f', '-'], { input: documents.map((text) => `---\n${text}\n`).join('') })
  }

  /** Undefined when there is no such object. */
  async get<T = KubeObject>(kind: string, name: string): Promise<T | undefined> {
    const text = await this.kubectl(['get', kind, name, '--ignore-not-found', '-o', 'json'])
    return text ? (JSON.parse(text) as T) : undefined
  }

  /** Without the ConfigMap that a whole cluster puts in every namespace. */
  async list<T = KubeObject>(kind: string, ...args: string[]): Promise<T[]> {
    const { items } = JSON.parse(await this.kubectl(['get', kind, ...args, '-o', 'json'])) as { items: KubeObject[] }
    return items.filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt')
  }

  /** The object, once it exists and passes `test`. */
  async waitFor<T = KubeObject>(
    kind: string,
    name: string,
    test: (object: T) => unknown,
    options?: WaitOptions,
  ): Promise<T> {
    const passes = (object: T | undefined): boolean => object !== undefined && Boolean(test(object))
    return (await this.#poll(kind, name, passes, `to satisfy ${String(test)}`, options)) as T
  }

  async waitForGone(kind: string, name: string, options?: WaitOptions): Promise<void> {
    await this.#poll(kind, name, (object) => object === undefined, 'to be gone', options)
  }

  /** `kubectl wait` fails at once on a CRD whose conditions are still null. */
  async waitForCrd(name: string): Promise<void> {
    await this.waitFor('crd', name, ({ status }) =>
      status?.conditions?.some((each: KubeObject) => each.type === 'Established' && each.status === 'True'),
    )
  }

  async #poll<T>(
    kind: string,
    name: string,
    passes: (object: T | undefined) => boolean,
    goal: string,
    { timeoutMillis = 90_000 }: WaitOptions = {},
  ): Promise<T | undefined> {
    const deadline = Date.now() + timeoutMillis
    for (let pause = 100; ; pause = Math.min(pause * 1.5, 1000)) {
      const object = await this.get<T>(kind, name)
      if (passes(object)) return object
      if (Date.now() > deadline) {
        const seen = JSON.stringify({ ...object, spec: undefined, data: undefined }, null, 2)
        throw new Error(
          `waited ${timeoutMillis} ms for ${kind}/${name} ${goal}; last seen: ${object ? seen : 'absent'}`,
        )
      }
      await sleep(pause)
    }
  }

  /** Creates a namespace with a name of its own. It lasts as long as the cluster. */
  async namespace(prefix = 'test'): Promise<Namespace> {
    const name = `${prefix}-${randomBytes(4).toString('hex')}`
    await this.kubectl(['create', 'namespace', name])
    return new Namespace(this.kubeconfig, name)
  }

  /** The path of a kubeconfig that logs in with a token of an existing service account. */
  async kubeconfigFor(namespace: string, serviceAccount: string): Promise<string> {
    const request = ['create', 'token', serviceAccount, `--namespace=${namespace}`, '--duration=48h']
    const token = (await this.kubectl(request)).trim()
    // Until its last edit, the copy would log in as the administrator.
    const path = join(dirname(this.kubeconfig), randomBytes(8).toString('hex'))
    await writeFile(path, await readFile(this.kubeconfig), { mode: 0o600 })
    const config = [`--kubeconfig=${path}`, 'config']
    await outputOf('kubectl', [...config, 'set-credentials', serviceAccount, `--token=${token}`])
    await outputOf('kubectl', [
      ...config,
      'set-context',
      '--current',
      `--user=${serviceAccount}`,
      `--namespace=${namespace}`,
    ])
    await rename(path, this.kubeconfigPath(namespace, serviceAccount))
    return this.kubeconfigPath(namespace, serviceAccount)
  }

  kubeconfigPath(namespace: string, serviceAccount: string): string {
    return join(dirname(this.kubeconfig), `${namespace}.${serviceAccount}.kubeconfig`)
  }
}

export class Namespace extends ClusterClient {
  readonly name: string

  constructor(kubeconfig: string, name: string) {
    super(kubeconfig, name)
    this.name = name
  }
}
