import { Failure } from '../../../engine/model/failure.ts'
import { dumps } from '../../../hot/value/json.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { portBody } from '../../clients/neutron/port-schema.ts'
import type { NetworkEntry, ServerContext } from './schema.ts'

export function securityGroupNames({ properties }: ServerContext): string[] {
  return properties.security_groups.map((group) => (typeof group === 'string' ? group : dumps(group)))
}

export function securityGroupIds(context: ServerContext): Promise<string[]> {
  return Promise.all(securityGroupNames(context).map((name) => context.lookup('neutron.security_group', name)))
}

/** Nova takes `default` alone for no group at all, and leaves the choice to Neutron. */
export function hasChosenGroups(context: ServerContext): boolean {
  return securityGroupNames(context).some((name) => name !== 'default')
}

/** What the entry says of port security, as a property or in `value_specs`. Undefined leaves it to the network. */
export function statedSecurity(entry: NetworkEntry | undefined): boolean | undefined {
  const stated = entry?.port_extra_properties && portBody(entry.port_extra_properties)['port_security_enabled']
  if (typeof stated === 'string') return !/^(false|0|no|off)$/i.test(stated)
  return stated === undefined || stated === null ? undefined : Boolean(stated)
}

/** Whether a new port on the network has port security by default. Without that extension, every port has. */
export async function hasPortSecurity(context: ServerContext, network: string | undefined): Promise<boolean> {
  return !network || (await neutron(context).read('networks', network))?.['port_security_enabled'] !== false
}

/** For a server that would run unfiltered although its template names groups and never turns port security off. */
export function unfilteredFailure(networks: readonly (string | undefined)[]): Failure {
  const message = `security_groups would apply to no interface, because port security is off on network ${[...new Set(networks)].join(', ')}`
  return new Failure('Template', message, {
    property: 'security_groups',
    hint: 'Remove security_groups, or set port_security_enabled in the port_extra_properties of an interface.',
  })
}
