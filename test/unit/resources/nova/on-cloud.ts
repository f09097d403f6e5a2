import { randomUUID } from 'node:crypto'
import { expect, type TestContext, vi } from 'vitest'
import type { CloudAccess } from '../../../../src/engine/model/desired-state.ts'
import type { StackView } from '../../../../src/engine/model/stack-status.ts'
import type { Api, Cloud, Service } from '../../../../src/resources/cloud/cloud.ts'
import { CloudFailure } from '../../../../src/resources/cloud/cloud-failure.ts'
import { api, testCloud } from '../../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'

// oxlint-disable-next-line typescript/no-explicit-any -- a service's JSON, whose shape the assertions check
export type Answer = any

export const ref = (name: string) => ({ get_resource: name })
export const attr = (...path: (string | number)[]) => ({ value: { get_attr: path } })
export const resource = (type: string, properties: object = {}) => ({ type: `OS::${type}`, properties })
export const bareServer = (properties: object = {}) =>
  resource('Nova::Server', {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ allocate_network: 'none' }],
    ...properties,
  })

export function expectStatus(view: StackView, status: string) {
  expect(view.stackStatus, view.readiness.message).toBe(status)
  expect(view.readiness.reason, view.readiness.message).not.toBe('Invalid')
}

export const eventually = (check: () => Promise<unknown>) => vi.waitFor(check, { timeout: 300_000, interval: 300 })

/** The answers to these requests are lost, once each: `os-keypairs`, or `resize` for an action. */
function losing(access: CloudAccess<Cloud>, lost: Set<string>): CloudAccess<Cloud> {
  const forgetful = (real: Api): Api => ({
    ...real,
    async post(path, body, options) {
      const response = await real.post(path, body, options)
      const name = path.at(-1) === 'action' ? Object.keys(body as object)[0] : path.at(-1)
      if (lost.delete(name ?? '')) throw new CloudFailure('Transport', 'the answer was lost', { uncertain: true })
      return response
    },
  })
  return {
    ...access,
    async connect(signal) {
      const connection = await access.connect(signal)
      const cloud: Cloud = { ...connection.cloud, api: (...args) => forgetful(connection.cloud.api(...args)) }
      return { ...connection, cloud }
    },
  }
}

/** A stack of a unique name, deleted when the test ends, and direct access to its project. */
export async function onCloud({ onTestFinished }: TestContext, project = 'demo') {
  const { access, cloud } = await testCloud(project)
  const name = `nova-${randomUUID().slice(0, 8)}`
  const lost = new Set<string>()
  const open = () => {
    const opened = new Harness({ name, cloud: losing(access, lost) })
    onTestFinished(async () => {
      if (opened.desired.input && !opened.view.released) await opened.delete()
      await opened.stop()
    })
    return opened
  }
  const stack = open()
  const direct = (service: Service) => api(cloud, service) as Record<keyof Api, (...args: unknown[]) => Promise<Answer>>
  const [nova, neutron, cinder, glance] = [direct('compute'), direct('network'), direct('volume'), direct('image')]
  const named = (items: Answer[]) => items.filter((item) => item.name?.startsWith(name))
  return {
    name,
    stack,
    /** A stack of the same name without any state, as in a new cluster. */
    withoutState: open,
    lost,
    nova,
    neutron,
    cinder,
    glance,
    portsOf: (server: string | undefined): Promise<Answer[]> =>
      neutron.list(['ports'], 'ports', { query: { device_id: server } }),
    actionsOf: async (server: string | undefined): Promise<string[]> =>
      (await nova.get(['servers', server, 'os-instance-actions'])).instanceActions.map((item: Answer) => item.action),
    /** Everything in the project that is named after the stack. */
    census: async () => ({
      servers: named(await nova.list(['servers'], 'servers')).length,
      groups: named(await nova.list(['os-server-groups'], 'server_groups')).length,
      keys: named((await nova.list(['os-keypairs'], 'keypairs')).map((item: Answer) => item.keypair)).length,
      ports: named(await neutron.list(['ports'], 'ports')).length,
      volumes: named(await cinder.list(['volumes'], 'volumes')).length,
    }),
  }
}

export const NOTHING = { servers: 0, groups: 0, keys: 0, ports: 0, volumes: 0 }
