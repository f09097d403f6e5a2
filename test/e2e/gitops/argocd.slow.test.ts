import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump } from 'js-yaml'
import { describe, expect, vi } from 'vitest'
import { act, CUSTOMIZATIONS, discover, health, mergePatch } from '../../packaging/argocd/argo.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { run, temporaryFolder } from '../../../testbed/process/process.ts'
import { endToEnd, heatStack, hot, PATIENCE, ready, type Site } from '../harness.ts'
import { begun, create, ECHO, ENDLESS, everySituation, nameOf, type Reason, testResource } from './situations.ts'

const test = endToEnd({ sites: 7 })

const [DONE, WORKING, PERSON, HOLDING] = [
  { argo: 'Healthy', kstatus: 'Current' },
  { argo: 'Progressing', kstatus: 'InProgress' },
  { argo: 'Suspended', kstatus: 'InProgress' },
  { argo: 'Degraded', kstatus: 'Failed' },
] as const

const VERDICTS: Record<string, { argo: string; kstatus: string }> = {
  Succeeded: DONE,
  Progressing: WORKING,
  ProgressingWithRetry: WORKING,
  DependencyNotReady: WORKING,
  SourceNotReady: WORKING,
  AwaitingApproval: { ...PERSON, argo: 'Degraded' },
  AwaitingHook: PERSON,
  DryRun: PERSON,
  Paused: PERSON,
  Invalid: HOLDING,
  Failed: HOLDING,
  Cancelled: HOLDING,
  RolledBack: HOLDING,
  CloudChanged: HOLDING,
  StateRestored: HOLDING,
  StateLost: HOLDING,
  OutputConflict: HOLDING,
  DependencyCycle: HOLDING,
} satisfies Record<Reason, object>

interface Case {
  readonly name: string
  readonly stack: KubeObject
  readonly healthStatus: { readonly status: string; readonly message: string }
}

function observed(name: string, stack: KubeObject, status: string, more = ''): Case {
  return { name, stack, healthStatus: { status, message: `${ready(stack).reason}: ${ready(stack).message}${more}` } }
}

function unread(name: string, json: string): Case {
  const healthStatus = { status: 'Progressing', message: 'Waiting for the operator to read the spec' }
  return { name, stack: JSON.parse(json), healthStatus }
}

/** The states that no reason tells apart. */
async function inBetween(site: Site): Promise<Case[]> {
  const input = JSON.stringify(heatStack('deleting', testResource({ action_wait_secs: { delete: 3000 } })))
  const created = await site.kubectl(['create', '-f', '-', '-o', 'json'], { input })
  await site.until('deleting', 'Succeeded')
  const edit = ['--type=merge', '-p', '{"spec":{"timeout":"2h"}}', '-o', 'json']
  const edited = await site.kubectl(['patch', 'hs', 'deleting', ...edit])
  await site.kubectl(['delete', 'hs', 'deleting', '--wait=false'])
  await create(site, site.networkStack())
  await site.until('net', 'Succeeded')
  await site.deleteNetworks()
  await site.request('net', 'check', '1')
  const drifted = await site.until('net', 'Succeeded', ({ status }) => status.drift)
  return [
    unread('new', created),
    unread('edited', edited),
    observed('deleting', await begun(site, 'deleting'), 'Progressing'),
    observed('drifted', drifted, 'Healthy', '. The cloud differs from the template: net.'),
  ]
}

function capture(cases: readonly Case[]) {
  const write = (path: string, value: object) =>
    writeFileSync(join(CUSTOMIZATIONS, path), dump(value, { lineWidth: -1, sortKeys: true }))
  for (const { name, stack } of cases) {
    const { managedFields, ...metadata } = stack.metadata
    write(`testdata/${name}.yaml`, { ...stack, metadata })
  }
  const tests = cases.map(({ name, healthStatus }) => ({ inputPath: `testdata/${name}.yaml`, healthStatus }))
  write('health_test.yaml', { tests })
}

/** Helm 4 waits with the kstatus library, as Flux does, and names the verdict on each object that is not Current. */
async function kstatus(site: Site, stacks: readonly KubeObject[]): Promise<Record<string, string>> {
  const chart = temporaryFolder('kstatus')
  const items = stacks.map(({ metadata, spec }) => dump(heatStack(metadata.name, spec)))
  mkdirSync(join(chart.path, 'templates'))
  writeFileSync(join(chart.path, 'Chart.yaml'), dump({ apiVersion: 'v2', name: 'stacks', version: '1.0.0' }))
  writeFileSync(join(chart.path, 'templates/stacks.yaml'), items.join('---\n'))
  const where = [`--kubeconfig=${site.kubeconfig}`, `--namespace=${site.name}`]
  const how = ['--take-ownership', '--wait=watcher', '--timeout=15s']
  const { stderr } = await run('helm', ['install', 'stacks', chart.path, ...where, ...how])
  chart.remove()
  const waiting = new Map(
    [...stderr.matchAll(/HeatStack\/[\w-]+\/([\w-]+) not ready\. status: (\w+)/g)].map(([, name, status]) => [
      name,
      status,
    ]),
  )
  return Object.fromEntries(stacks.map(({ metadata: { name } }) => [name, waiting.get(name) ?? 'Current']))
}

test.concurrent('the health check and kstatus judge every situation rightly', async ({ site }) => {
  const situations = [...(await everySituation(site))]
  const cases = [
    ...situations.map(([reason, stack]) => observed(nameOf(reason), stack, VERDICTS[reason]!.argo)),
    ...(await inBetween(site)),
  ]
  for (const { name, stack, healthStatus } of cases) expect(await health(stack), name).toEqual(healthStatus)
  if (process.env.HEATSTACK_CAPTURE) capture(cases)
  expect(
    await kstatus(
      site,
      situations.map(([, stack]) => stack),
    ),
  ).toEqual(Object.fromEntries(situations.map(([reason]) => [nameOf(reason), VERDICTS[reason]!.kstatus])))
})

/** Runs an action as Argo CD's server does, and waits for the operator to accept its value. */
async function click(site: Site, name: string, action: string, parameters?: Record<string, string>) {
  const live = await site.get('hs', name)
  expect(await discover(live)).toContainEqual(expect.objectContaining({ name: action, disabled: false }))
  const patch = mergePatch(live, await act(action, live, parameters))
  expect(patch).toEqual({ metadata: { annotations: { [`heatstack.dev/${action}`]: expect.any(String) } } })
  await site.patch(name, patch)
  const value = patch.metadata.annotations[`heatstack.dev/${action}`]
  const answer = async () => (await site.get('hs', name)).status.requests?.[action]
  await vi.waitFor(async () => expect(await answer()).toMatchObject({ value, result: 'Accepted' }), PATIENCE)
}

const setValue = (site: Site, value: string) => site.patch('web', { spec: { parameters: { value } } })

describe.concurrent('an action takes effect each time:', () => {
  test('cancel and retry', async ({ site }) => {
    await site.apply(heatStack('web', ENDLESS))
    await begun(site, 'web')
    for (const _ of [1, 2]) {
      await click(site, 'web', 'cancel')
      await site.until('web', 'Cancelled')
      await click(site, 'web', 'retry')
      await site.until('web', 'Progressing', ({ status }) => status.stackStatus.endsWith('_IN_PROGRESS'))
    }
  })

  test('rollback', async ({ site }) => {
    await site.apply(heatStack('web', ECHO))
    await site.untilOutput('web', 'one')
    for (const value of ['two', 'three']) {
      await setValue(site, value)
      await site.untilOutput('web', value)
      await click(site, 'web', 'rollback')
      expect((await site.until('web', 'RolledBack')).status.outputs.value).toBe('one')
    }
  })

  test('approve', async ({ site }) => {
    await site.apply(heatStack('web', { ...ECHO, requireApproval: 'Always' }))
    const first = (await site.until('web', 'AwaitingApproval')).status.plan.id
    await click(site, 'web', 'approve', { plan: first })
    await site.untilOutput('web', 'one')
    await setValue(site, 'two')
    const waiting = await site.until('web', 'AwaitingApproval')
    expect((await health(waiting)).message).toContain(waiting.status.plan.id)
    await expect(act('approve', waiting, { plan: first })).rejects.toThrow('not the plan')
    await click(site, 'web', 'approve', { plan: waiting.status.plan.id })
    await site.untilOutput('web', 'two')
  })

  test('check and mark-unhealthy', async ({ site }) => {
    let id = await site.buildNetwork()
    for (const _ of [1, 2]) {
      await site.deleteNetworks()
      await click(site, 'net', 'check')
      await site.until('net', 'Succeeded', ({ status }) => status.drift?.[0].kind === 'Missing')
      await click(site, 'net', 'mark-unhealthy', { path: 'net' })
      id = (await site.until('net', 'Succeeded', ({ status }) => status.outputs.value !== id)).status.outputs.value
      expect(await site.networks()).toEqual([id])
    }
  })

  test('mark-unhealthy on a nested path', async ({ site }) => {
    const group = {
      type: 'OS::Heat::ResourceGroup',
      properties: { count: 2, resource_def: { type: 'OS::Heat::RandomString' } },
    }
    await site.apply(heatStack('web', { template: { inline: hot({ resources: { group } }) } }))
    const idAt = ({ status }: KubeObject, at: string) =>
      status.resources.find(({ path }: KubeObject) => path === at).physicalId
    const before = await site.until('web', 'Succeeded')
    await click(site, 'web', 'mark-unhealthy', { path: 'group/1' })
    const after = await site.until('web', 'Succeeded', (stack) => idAt(stack, 'group/1') !== idAt(before, 'group/1'))
    expect(idAt(after, 'group/0')).toBe(idAt(before, 'group/0'))
  })
})

test.concurrent('a null output, which Lua drops and Argo CD then patches away, is put back', async ({ site }) => {
  await site.apply(
    heatStack('web', { template: { inline: hot({ outputs: { value: { value: { a: 1, b: null } } } }) } }),
  )
  const live = await site.until('web', 'Succeeded')
  const { status } = mergePatch(live, await act('check', live))
  expect(status).toEqual({ outputs: { value: { b: null } } })
  await site.kubectl(['patch', 'hs', 'web', '--subresource=status', '--type=merge', '-p', JSON.stringify({ status })])
  await site.until('web', 'Succeeded', (stack) => stack.status.outputs.value.b === null)
})
