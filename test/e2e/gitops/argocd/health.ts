import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { dump } from 'js-yaml'
import { expect, vi } from 'vitest'
import { healthOf } from '../../../../testbed/argocd/application.ts'
import { CUSTOMIZATIONS, health } from '../../../../testbed/argocd/resource-overrides.ts'
import type { KubeObject } from '../../../../testbed/cluster/kubernetes.ts'
import { run, temporaryFolder } from '../../../../testbed/process/process.ts'
import { CLOUD, configMap, credentials, heatStack, ready, secret, type Site } from '../../harness.ts'
import { begun, ECHO, everySituation, isStalled, nameOf, type Reason, testResource } from './situations.ts'
import { type ArgoCdTest, filesOf, wave } from './suite.ts'

const NOTHING_BROKEN = '. Nothing is broken: the stack waits for a person, and is Degraded so that a sync can end'

const [DONE, WORKING, PERSON, HOLDING] = [
  { argo: 'Healthy', kstatus: 'Current' },
  { argo: 'Progressing', kstatus: 'InProgress' },
  { argo: 'Degraded', kstatus: 'InProgress' },
  { argo: 'Degraded', kstatus: 'Failed' },
] as const

const VERDICTS: Record<string, { argo: string; kstatus: string }> = {
  Succeeded: DONE,
  Progressing: WORKING,
  ProgressingWithRetry: { ...WORKING, argo: 'Degraded' },
  DependencyNotReady: WORKING,
  SourceNotReady: WORKING,
  AwaitingApproval: PERSON,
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
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(site.networkStack()) })
  await site.until('net', 'Succeeded')
  await site.deleteNetworks()
  await site.request('net', 'check', '1')
  const drifted = await site.until('net', 'Succeeded', ({ status }) => status.drift)
  const since = drifted.status.conditions.find(({ type }: KubeObject) => type === 'Drifted').lastTransitionTime
  return [
    unread('new', created),
    unread('edited', edited),
    // Argo CD does not ask the script about an object that is being deleted.
    {
      name: 'deleting',
      stack: await begun(site, 'deleting'),
      healthStatus: { status: 'Progressing', message: 'Pending deletion' },
    },
    observed('drifted', drifted, 'Healthy', `. Drift since ${since}: The cloud differs from the template: net.`),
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
  const how = ['--take-ownership', '--wait=watcher', '--timeout=30s']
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

/** Stacks that wait for something which does not come. `url` drops every connection. */
function waitingStacks(site: Site, url: string): KubeObject[] {
  const cloudsYaml = credentials().stringData['clouds.yaml']!.replaceAll(/http:\/\/127\.0\.0\.1:\d+/g, url)
  const cloud = { ...CLOUD, secretRef: { name: 'no-answer' } }
  const after = (name: string) => heatStack(`after-${name}`, { ...ECHO, dependsOn: [{ name }] })
  return [
    secret('no-answer', { 'clouds.yaml': cloudsYaml }),
    heatStack('unreachable', { ...site.networkStack().spec, cloud }),
    heatStack('no-download', { template: { url: `${url}/template.yaml` } }),
    ...['failed', 'paused', 'awaiting-approval', 'progressing-with-retry', 'unreachable', 'after-failed'].map(after),
  ]
}

export function healthTests(test: ArgoCdTest): void {
  test('the health check and kstatus judge every situation rightly', async ({ site }) => {
    const deploy = (...items: object[]) => {
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items })
      return site.kubectl(['apply', '--server-side', '-f', '-'], { input })
    }
    const situations = await everySituation(site, deploy)
    const cases = [
      ...[...situations].map(([reason, stack]) => {
        const verdict = VERDICTS[reason]!
        return observed(nameOf(reason), stack, verdict.argo, verdict === PERSON ? NOTHING_BROKEN : '')
      }),
      ...(await inBetween(site)),
    ]
    for (const { name, stack, healthStatus } of cases) expect(await health(stack), name).toEqual(healthStatus)
    if (process.env.HEATSTACK_CAPTURE) capture(cases)

    const waits = ['SourceNotReady', 'DependencyNotReady']
    for (const reason of waits) await site.until(nameOf(reason), reason, isStalled)
    const verdictOf = (reason: string) => (waits.includes(reason) ? HOLDING : VERDICTS[reason]!).kstatus
    expect(await kstatus(site, [...situations.values()])).toEqual(
      Object.fromEntries([...situations.keys()].map((reason) => [nameOf(reason), verdictOf(reason)])),
    )
  })

  test('no situation keeps a sync with waves from the commit that ends it', async ({ app, site, onTestFinished }) => {
    const server = createServer((socket) => socket.destroy())
    onTestFinished(() => void server.close())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const waiting = waitingStacks(site, `http://127.0.0.1:${(server.address() as AddressInfo).port}`)
    const situations = await everySituation(site, async (...objects) => {
      await app.push(filesOf(...waiting, ...objects))
      await app.until(({ sync }) => sync.status === 'Synced')
    })
    const stacks = [...situations.values(), ...waiting.filter(({ kind }) => kind === 'HeatStack')]

    await app.push(filesOf({ ...configMap('later', {}), metadata: { name: 'later', annotations: wave(1) } }))
    const onlyWait = 'waiting for healthy state of heatstack.dev/HeatStack/progressing'
    // Argo CD writes the operation's message and the resources' health at different times.
    const notDegraded = async () => {
      const status = await app.until(({ operationState }) => operationState.message === onlyWait)
      return stacks.map(({ metadata }) => metadata.name).filter((name) => healthOf(status, name)?.status !== 'Degraded')
    }
    await vi.waitFor(async () => expect(await notDegraded()).toEqual(['succeeded', 'progressing']), {
      timeout: 120_000,
      interval: 1000,
    })
    // A stack at work holds the sync until its timeout, or until this.
    await app.runAction('progressing', 'cancel')
    await app.untilSyncFailed()
    expect(await site.get('configmap', 'later')).toBeUndefined()

    const fixed = { ...ECHO, parameters: { value: 'fixed' } }
    const requests = new Map([
      ['state-restored', 'heatstack.dev/claim'],
      ['state-lost', 'heatstack.dev/start-over'],
    ])
    const fix = ({ metadata: { name, uid } }: KubeObject) => {
      const request = requests.get(name)
      const spec = name === 'cloud-changed' ? site.networkStack().spec : fixed
      return heatStack(name, spec, request ? { annotations: { [request]: uid } } : {})
    }
    await app.push(filesOf(...stacks.map(fix)))
    await app.untilSynced()
    expect(await site.get('configmap', 'later')).toBeDefined()
  })
}
