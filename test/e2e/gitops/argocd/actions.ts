import { expect, vi } from 'vitest'
import { type Application, healthOf } from '../../../../testbed/argocd/application.ts'
import type { KubeObject } from '../../../../testbed/cluster/kubernetes.ts'
import { credentials, heatStack, hot, PATIENCE, type Site } from '../../harness.ts'
import { begun, ECHO, ENDLESS } from './situations.ts'
import { type ArgoCdTest, filesOf } from './suite.ts'

/** Clicks an action that is on offer for the stack `web`, and waits for the operator to accept its value. */
async function click(app: Application, site: Site, action: string, parameters?: Record<string, string>) {
  await app.until((status) => healthOf(status, 'web')?.message)
  expect(await app.enabledActions('web')).toContain(action)
  const before = await site.get('hs', 'web')
  await app.runAction('web', action, parameters)
  const { metadata } = await site.get('hs', 'web')
  const key = `heatstack.dev/${action}`
  expect(metadata.generation).toBe(before.metadata.generation)
  expect(metadata.annotations[key]).not.toBe(before.metadata.annotations[key])
  const answer = async () => (await site.get('hs', 'web')).status.requests?.[action]
  const accepted = { value: metadata.annotations[key], result: 'Accepted' }
  await vi.waitFor(async () => expect(await answer()).toMatchObject(accepted), PATIENCE)
}

const echoing = (value: string, more = {}) => filesOf(heatStack('web', { ...ECHO, parameters: { value }, ...more }))

export function actionTests(test: ArgoCdTest): void {
  test('cancel and retry take effect each time, also from the CLI', async ({ app, site, argoCd }) => {
    await app.push(filesOf(heatStack('web', ENDLESS)))
    await begun(site, 'web')
    const fromCli = () =>
      argoCd.cli('app', 'actions', 'run', site.name, 'retry', '--kind=HeatStack', '--resource-name=web')
    for (const retry of [() => click(app, site, 'retry'), fromCli]) {
      await click(app, site, 'cancel')
      await site.until('web', 'Cancelled')
      await retry()
      await site.until('web', 'Progressing', ({ status }) => status.stackStatus.endsWith('_IN_PROGRESS'))
    }
  })

  test('rollback takes effect each time', async ({ app, site }) => {
    await app.push(echoing('one'))
    await site.untilOutput('web', 'one')
    for (const value of ['two', 'three']) {
      await app.push(echoing(value))
      await site.untilOutput('web', value)
      await click(app, site, 'rollback')
      expect((await site.until('web', 'RolledBack')).status.outputs.value).toBe('one')
    }
  })

  test('approve takes only the id of the plan that waits', async ({ app, site }) => {
    const waitingPlan = async (value: string) => {
      await app.push(echoing(value, { requireApproval: 'Always' }))
      const { status } = await site.until('web', 'AwaitingApproval', ({ spec }) => spec.parameters.value === value)
      await app.untilHealth('web', 'Degraded', new RegExp(`${status.plan.id}.*Nothing is broken`))
      return status.plan.id
    }
    await click(app, site, 'approve', { plan: await waitingPlan('one') })
    await site.untilOutput('web', 'one')
    const [outdated, plan] = [await waitingPlan('two'), await waitingPlan('three')]
    await expect(app.runAction('web', 'approve', { plan: outdated })).rejects.toThrow('not the plan')
    await expect(app.runAction('web', 'approve')).rejects.toThrow('give the id of the plan')
    await expect(app.runAction('web', 'approve', { plan: undefined })).rejects.toThrow('required field "value"')
    await click(app, site, 'approve', { plan })
    await site.untilOutput('web', 'three')
    await app.untilSynced()
  })

  test('check and mark-unhealthy take effect each time', async ({ app, site }) => {
    await app.push(filesOf(credentials(), heatStack('web', site.networkStack().spec)))
    let id = (await site.until('web', 'Succeeded')).status.outputs.value
    for (const _ of [1, 2]) {
      await site.deleteNetworks()
      await click(app, site, 'check')
      await site.until('web', 'Succeeded', ({ status }) => status.drift?.[0]?.kind === 'Missing')
      // The stack stays Healthy, so Argo CD shows the drift only at its next refresh.
      const message = expect.stringMatching(/Drift since \d{4}-.*differs from the template: net/)
      await vi.waitFor(async () => {
        expect(healthOf(await app.refresh(), 'web')).toEqual({ status: 'Healthy', message })
      }, PATIENCE)
      await click(app, site, 'mark-unhealthy', { path: 'net' })
      id = (await site.until('web', 'Succeeded', ({ status }) => status.outputs.value !== id)).status.outputs.value
      expect(await site.networks()).toEqual([id])
    }
  })

  test('mark-unhealthy takes a nested path', async ({ app, site }) => {
    const group = {
      type: 'OS::Heat::ResourceGroup',
      properties: { count: 2, resource_def: { type: 'OS::Heat::RandomString' } },
    }
    await app.push(filesOf(heatStack('web', { template: { inline: hot({ resources: { group } }) } })))
    const idAt = ({ status }: KubeObject, at: string) =>
      status.resources.find(({ path }: KubeObject) => path === at).physicalId
    const before = await site.until('web', 'Succeeded')
    await click(app, site, 'mark-unhealthy', { path: 'group/1' })
    const after = await site.until('web', 'Succeeded', (stack) => idAt(stack, 'group/1') !== idAt(before, 'group/1'))
    expect(idAt(after, 'group/0')).toBe(idAt(before, 'group/0'))
  })

  test('no action changes the spec: it leaves a value as it is, or is refused', async ({ app, site }) => {
    const kept = { empty: '{"list":[],"map":{}}', large: '{"a":9007199254740993,"b":[9007199254740993]}' }
    const lost = { 'null-in-map': '{"a":1,"b":null}', 'null-in-list': '[1,null,2]', 'map-in-list': '[{},[]]' }
    const spec = {
      template: {
        inline: hot({ parameters: { value: { type: 'json' } }, resources: { none: { type: 'OS::Heat::None' } } }),
      },
      parameters: { value: 'VALUE' },
      requireApproval: 'Always',
    } as const
    const values = Object.entries({ ...kept, ...lost })
    const file = (name: string, value: string) => JSON.stringify(heatStack(name, spec)).replace('"VALUE"', value)
    await app.push(Object.fromEntries(values.map(([name, value]) => [`${name}.json`, file(name, value)])))
    for (const [name, value] of values) {
      const { status } = await site.until(name, 'AwaitingApproval')
      await app.untilHealth(name, 'Degraded', /^AwaitingApproval/)
      for (const action of ['approve', 'cancel', 'check', 'mark-unhealthy', 'retry', 'rollback']) {
        const outcome = await app
          .runAction(name, action, { plan: status.plan.id, path: 'none' })
          .then(() => 'done', String)
        expect(outcome, `${action} ${name}`).toMatch(name in kept ? /^done$/ : /would change spec\.parameters/)
      }
      const stored = await site.kubectl([
        'get',
        'hs',
        name,
        '-o',
        'jsonpath={.metadata.generation} {.spec.parameters.value}',
      ])
      expect(stored).toBe(`1 ${value}`)
    }

    // A commit may still change the parameters together with a request.
    const annotations = { 'heatstack.dev/approve': 'p1', 'heatstack.dev/retry': 'ticket-1' }
    await app.push(filesOf(heatStack('null-in-map', { ...spec, parameters: { value: [1] } }, { annotations })))
    await site.until('null-in-map', 'AwaitingApproval', ({ metadata }) => metadata.generation === 2)
  })

  test('a null output, which an action patches away, is put back', async ({ app, site }) => {
    const inline = hot({ outputs: { value: { value: { a: 1, b: null } } } })
    await app.push(filesOf(heatStack('web', { template: { inline } })))
    await app.untilSynced()
    await click(app, site, 'check')
    const { status } = await site.until('web', 'Succeeded', (stack) => 'b' in stack.status.outputs.value)
    expect(status.outputs.value).toEqual({ a: 1, b: null })
  })
}
