import { expect } from 'vitest'
import type { Cloud, Service } from '../../../src/resources/cloud/cloud.ts'
import { api } from '../../../testbed/cloud/cloud.ts'
import type { Resources, Row } from './row.ts'

export const ref = (name: string) => ({ get_resource: name })
export const param = (name: string) => ({ get_param: name })
export const resource = (type: string, properties: object = {}) => ({ type: `OS::${type}`, properties })

/** Projects that nobody else uses, for whatever an administrator sets on a project. */
export const PROJECTS: Resources = { first: resource('Keystone::Project'), second: resource('Keystone::Project') }

/** A network with a way out. Addresses from .200 up are for rows to ask for. */
export const ROUTED: Resources = {
  net: resource('Neutron::Net'),
  subnet: resource('Neutron::Subnet', {
    network: ref('net'),
    cidr: '10.71.0.0/24',
    allocation_pools: [{ start: '10.71.0.10', end: '10.71.0.199' }],
  }),
  router: resource('Neutron::Router', { external_gateway_info: { network: 'public' } }),
  interface: resource('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
}

/** `kept` and `dropped` are two of its limits. `dropped` goes back to the default in the update, `kept` at the end. */
export function quotaRow(type: string, service: Service, path: string, [kept, dropped]: string[], more = {}): Row {
  const limits = async (cloud: Cloud, project: string) =>
    Object.values(await api(cloud, service).get([path, project]))[0] as Record<string, number>
  return {
    type,
    cloud: 'admin',
    base: PROJECTS,
    properties: { project: param('first'), [kept!]: 77, [dropped!]: 78, ...more },
    update: { [kept!]: 79, [dropped!]: undefined },
    replace: { project: param('second') },
    attributes: { show: { [kept!]: 77, [dropped!]: 78, ...more } },
    updated: { show: { [kept!]: 79 } },
    without: { gone: 'A project always has a quota' },
    async check(cloud, { first, second }, stage) {
      if (stage === 'created') return
      const [one, other] = [await limits(cloud, first!), await limits(cloud, second!)]
      expect(one[dropped!]).toBe(other[dropped!])
      expect([one[kept!] === 79, other[kept!] === 79]).toEqual([stage === 'updated', stage === 'replaced'])
    },
  }
}
