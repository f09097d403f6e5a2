import { randomBytes } from 'node:crypto'
import type { KubeClient } from '../../../src/kube/client.ts'
import { type ObjectName, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { type LoadOptions, loadState } from '../../../src/store/load.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { directClient, faultyProxy } from '../../../testbed/cluster/faulty-proxy.ts'

export type Changes = Map<string, string | undefined>

export const noise = (kib: number) => randomBytes(kib * 768).toString('base64')
export const padded = (text: string, kib: number) => text.padEnd(kib * 1024, '.')
export const changes = (entries: Record<string, string | undefined>): Changes => new Map(Object.entries(entries))
export const many = (count: number, kib: number, text = 'v1') =>
  new Map(Array.from({ length: count }, (_, index) => [`path/r${index}`, padded(text, kib)]))

export async function open(client: KubeClient, stack: ObjectName, options?: LoadOptions) {
  const state = await loadState(client, stack, options)
  if (state.kind !== 'readable') throw new Error(state.message)
  return state
}

export async function setUp(name = 'web') {
  const ns = await (await sharedCluster()).namespace()
  const [client, proxy] = [directClient(ns), await faultyProxy(ns)]
  const secrets = () => client.select(pathOf(SECRETS, { namespace: ns.name }), 'heatstack.dev/state-of')
  const stack = { namespace: ns.name, name }
  const stored = async () => (await open(client, stack)).documents
  return { ns, client, proxy, stack, secrets, stored }
}
