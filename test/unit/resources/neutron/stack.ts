import { randomUUID } from 'node:crypto'
import type { TestContext } from 'vitest'
import type { CloudAccess, Policy } from '../../../../src/engine/model/desired-state.ts'
import type { Api, Cloud } from '../../../../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'

export const ref = (name: string) => ({ get_resource: name })
export const resource = (type: string, properties: object = {}) => ({ type: `OS::Neutron::${type}`, properties })
export const BROKEN = { type: 'OS::Heat::TestResource', properties: { fail: true } }

export const network = (cidr = '10.62.0.0/24') => ({
  net: resource('Net'),
  subnet: resource('Subnet', { network: ref('net'), cidr }),
})

export const routedNetwork = () => ({
  ...network(),
  router: resource('Router', { external_gateway_info: { network: 'public' } }),
  uplink: resource('RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
})

export const server = (port: string | object) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ port }] },
})

const COLLECTIONS = new Map([
  ['OS::Neutron::Net', 'networks'],
  ['OS::Neutron::Subnet', 'subnets'],
  ['OS::Neutron::Port', 'ports'],
  ['OS::Neutron::Router', 'routers'],
  ['OS::Neutron::SecurityGroup', 'security-groups'],
  ['OS::Neutron::SecurityGroupRule', 'security-group-rules'],
  ['OS::Neutron::FloatingIP', 'floatingips'],
])

type Intercept = (api: Api) => Partial<Api>

function intercepted(access: CloudAccess<Cloud>, intercept: Intercept): CloudAccess<Cloud> {
  const extend = <T extends object>(base: T, more: Partial<T>): T => Object.assign(Object.create(base), more)
  return extend(access, {
    async connect(signal) {
      const connection = await access.connect(signal)
      const wrap: Cloud['api'] = (service, signals) => {
        const real = connection.cloud.api(service, signals)
        return extend(real, intercept(real))
      }
      return extend(connection, { cloud: extend(connection.cloud, { api: wrap }) })
    },
  })
}

/** A stack on the test cloud, which is deleted when the test ends. */
export async function createEngine(
  test: TestContext,
  options: { policy?: Partial<Policy>; intercept?: Intercept } = {},
) {
  const { access, cloud } = await testCloud()
  const neutron = api(cloud, 'network')
  const harness = new Harness({
    name: `neutron-${randomUUID().slice(0, 8)}`,
    cloud: options.intercept ? intercepted(access, options.intercept) : access,
    policy: options.policy,
  })
  /** The collection of each object that the stack has ever listed. */
  const seen = new Map<string, string>()

  function expectStatus(status: string | RegExp) {
    const { view } = harness
    for (const { type, physicalId } of view.resources) {
      if (physicalId && COLLECTIONS.has(type)) seen.set(physicalId, COLLECTIONS.get(type)!)
    }
    const cause = `${view.readiness.message} ${JSON.stringify(view.failure)}`
    test.expect(`${view.stackStatus} ${view.readiness.reason}`, cause).toMatch(status)
    return view
  }

  test.onTestFinished(async () => {
    if (harness.desired.generation > 0 && !harness.view.released) await harness.delete()
    await harness.stop()
  })

  return {
    api: neutron,
    ids: () => harness.ids,
    id: (path: string) => harness.ids[path]!,
    outputs: () => harness.outputs,
    live: async (path: string) => (await neutron.read(seen.get(harness.ids[path]!)!, harness.ids[path]!))!,
    async reach(resources: string | object, status = 'COMPLETE Succeeded') {
      await harness.apply(typeof resources === 'string' ? resources : { resources })
      return expectStatus(status)
    },
    async approve() {
      await harness.request('approve', harness.view.plan!.id)
      expectStatus('COMPLETE Succeeded')
    },
    async markUnhealthy(path: string) {
      await harness.request('mark-unhealthy', path)
      expectStatus('UPDATE_COMPLETE')
    },
    driftValues: () => harness.driftValues,
    /** By path: the properties that changed, or else the kind of drift. */
    drift: async () =>
      Object.fromEntries((await harness.drift())!.map((row) => [row.path, row.properties ?? row.kind])),
    async correctDrift() {
      harness.set({ policy: { drift: { mode: 'Correct', intervalMillis: 1000 } } })
      await harness.until(({ drift, readiness }) => drift?.length === 0 || readiness.kind === 'stalled')
      await harness.settled()
      expectStatus('COMPLETE Succeeded')
    },
    async destroy(policy?: Partial<Policy>) {
      if (policy) harness.set({ policy })
      const { released, failure } = await harness.delete()
      test.expect(released, JSON.stringify(failure)).toBe(true)
    },
    async failToDestroy() {
      await harness.delete()
      return expectStatus('DELETE_FAILED').failure!
    },
    async survivors() {
      const found = await Promise.all([...seen].map(([id, collection]) => neutron.read(collection, id)))
      return found.filter(Boolean)
    },
  }
}
