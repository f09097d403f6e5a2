import type { SpecInput } from '../../../../src/api/spec.ts'
import type { Readiness } from '../../../../src/engine/model/stack-status.ts'
import type { KubeObject } from '../../../../testbed/cluster/kubernetes.ts'
import { CLOUD, configMap, credentials, echo, heatStack, hot, ready, type Site } from '../../harness.ts'

/** `WaitingForSync` needs an unfinished sync, and has tests of its own. */
export type Reason = Exclude<Readiness['reason'], 'WaitingForSync'>

export const ECHO = { template: { inline: echo() }, parameters: { value: 'one' } }

export function testResource(properties: object) {
  return { template: { inline: hot({ resources: { test: { type: 'OS::Heat::TestResource', properties } } }) } }
}

export const ENDLESS = testResource({ action_wait_secs: { create: 3000 } })

export function nameOf(reason: string) {
  return reason.replace(/(?<=.)[A-Z]/g, '-$&').toLowerCase()
}

function create(site: Site, ...items: object[]) {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items })
  return site.kubectl(['create', '-f', '-'], { input })
}

/** Gives what a backup would hold. */
async function takeState(site: Site, stack: string): Promise<object> {
  await site.until(stack, 'Succeeded')
  const { metadata, ...state } = (await site.state()).find(
    (secret) => secret.metadata.annotations['heatstack.dev/stack'] === stack,
  )
  const { name, labels, annotations } = metadata
  await site.kubectl(['patch', 'secret', name, '--type=merge', '-p', '{"metadata":{"finalizers":null}}'])
  await site.kubectl(['delete', 'secret', name])
  return { ...state, metadata: { name, labels, annotations } }
}

type Route = readonly [spec: SpecInput, then?: (name: string) => Promise<unknown>]

/** Creates or changes objects, with kubectl or through Git. */
export type Deploy = (...objects: object[]) => Promise<unknown>

function routes(site: Site, deploy: Deploy): Record<Reason, Route> {
  const network = site.networkStack().spec
  const elsewhere = { ...network, cloud: { ...CLOUD, name: 'other' } }
  const failing = testResource({ fail: true })
  return {
    Succeeded: [ECHO],
    Progressing: [ENDLESS],
    ProgressingWithRetry: [{ ...failing, retryInterval: '1h' }],
    DependencyNotReady: [{ ...ECHO, dependsOn: [{ name: 'absent' }] }],
    SourceNotReady: [{ template: { configMapKeyRef: { name: 'absent', key: 'template.yaml' } } }],
    AwaitingApproval: [{ ...ECHO, requireApproval: 'Always' }],
    AwaitingHook: [
      { ...ECHO, environments: [{ inline: 'resource_registry: {resources: {held: {hooks: pre-create}}}' }] },
    ],
    DryRun: [{ ...ECHO, dryRun: true }],
    Paused: [{ ...ECHO, paused: true }],
    Invalid: [testResource({ flavour: 'small' })],
    Failed: [failing],
    Cancelled: [ENDLESS, (name) => begun(site, name).then(() => site.request(name, 'cancel', '1'))],
    RolledBack: [{ ...failing, rollbackOnFailure: true }],
    CloudChanged: [network, (name) => site.until(name, 'Succeeded').then(() => deploy(heatStack(name, elsewhere)))],
    StateRestored: [ECHO, async (name) => create(site, await takeState(site, name))],
    StateLost: [ECHO, (name) => takeState(site, name)],
    OutputConflict: [{ ...ECHO, outputsTo: { configMap: 'taken' } }],
    DependencyCycle: [{ ...ECHO, dependsOn: [{ name: 'dependency-cycle' }] }],
  }
}

export function isStalled({ status }: KubeObject): boolean {
  return status.conditions.some(({ type }: KubeObject) => type === 'Stalled')
}

export function begun(site: Site, name: string) {
  return site.until(name, 'Progressing', ({ status }) => status.resources?.[0].status.endsWith('_IN_PROGRESS'))
}

/** One stack for every reason that the operator can give, named after it, and left there. */
export async function everySituation(site: Site, deploy: Deploy): Promise<Map<string, KubeObject>> {
  const all = Object.entries(routes(site, deploy))
  const stacks = all.map(([reason, [spec]]) => heatStack(nameOf(reason), spec))
  await create(site, credentials(), configMap('taken', {}))
  await deploy(...stacks)
  const reached = all.map(async ([reason, [, then]]) => {
    const name = nameOf(reason)
    await then?.(name)
    const last = await (reason === 'Progressing' ? begun(site, name) : site.until(name, reason))
    // These two stall after a while, which a slow machine may already have reached.
    const isFirstWait = (stack: KubeObject) => stack.metadata.name === name && ready(stack)?.reason === reason
    return [reason, reason.endsWith('NotReady') ? site.history.find(isFirstWait) : last] as const
  })
  return new Map(await Promise.all(reached))
}
