import { KubeConfig } from '@kubernetes/client-node'
import { HEAT_STACKS } from '../../../src/api/heat-stack.ts'
import { KubeClient } from '../../../src/kube/client.ts'
import { CONFIG_MAPS, EVENTS, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import type { ClusterClient, KubeObject } from '../../../testbed/cluster/client.ts'
import { byPassword, HeatClient, logIn } from '../../../testbed/heat-api/client.ts'
import { accountNamed, PASSWORD } from '../../../testbed/simulator/accounts.ts'
import type { Simulator } from '../../../testbed/simulator/index.ts'

export const PATIENCE = { timeout: 60_000, interval: 200 }
export const PROJECT_LABEL = 'heatstack.dev/project'

const COLLECTIONS = { heatstacks: HEAT_STACKS, secrets: SECRETS, configmaps: CONFIG_MAPS, events: EVENTS }

export function template(body: object = {}) {
  return { heat_template_version: '2021-04-16', ...body }
}

/** The body of a request for a stack with one network of this name. */
export function network(name: string) {
  return { template: template({ resources: { net: { type: 'OS::Neutron::Net', properties: { name } } } }) }
}

export function authUrlOf({ url }: Simulator): string {
  return `${url}/identity/v3`
}

/** One of the simulator's users, with a new token. */
export async function userOf(simulator: Simulator, name: string, url: string): Promise<HeatClient> {
  const auth = byPassword(name, PASSWORD, accountNamed(name).projectName)
  return new HeatClient({ url, ...(await logIn(authUrlOf(simulator), auth)) })
}

export function namespaceFor(name: string, project: string) {
  const labels = { [PROJECT_LABEL]: accountNamed(project).projectId }
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }
}

/** Reads what Kubernetes has stored. The reads are many, and kubectl is slow to start. */
export class StoredObjects {
  readonly #client: KubeClient

  constructor({ kubeconfig }: ClusterClient) {
    const config = new KubeConfig()
    config.loadFromFile(kubeconfig)
    this.#client = new KubeClient(config)
  }

  async list(kind: keyof typeof COLLECTIONS, namespace?: string, labelSelector?: string): Promise<KubeObject[]> {
    const pages = this.#client.pages(pathOf(COLLECTIONS[kind], { namespace }), { query: { labelSelector } })
    return (await Array.fromAsync(pages)).flatMap(({ items }) => items)
  }

  heatStack(namespace: string, name: string): Promise<KubeObject> {
    return this.#client.find(pathOf(HEAT_STACKS, { namespace, name }))
  }

  /** The names of the Secrets with inputs and credentials. */
  async secretNames(namespace: string): Promise<string[]> {
    const secrets = await this.list('secrets', namespace, 'heatstack.dev/api in (input,credential)')
    return secrets.map(({ metadata }) => metadata.name).toSorted()
  }

  /** The names of the Secrets that the namespace's HeatStacks of the API use. */
  async usedSecretNames(namespace: string): Promise<string[]> {
    const specs = JSON.stringify((await this.list('heatstacks', namespace, PROJECT_LABEL)).map(({ spec }) => spec))
    return [...new Set(specs.match(/heatstack-(input|credential)-[-\da-f]+/g))].toSorted()
  }

  close(): Promise<void> {
    return this.#client.close()
  }
}
