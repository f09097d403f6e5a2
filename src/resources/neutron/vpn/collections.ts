import type { HookContext } from '../../common/hook-context.ts'
import type { DeleteBlocker } from '../../rest/delete.ts'
import { pluginBlockers, type PluginCollection } from '../common/plugin-objects.ts'

const extension = 'vpnaas'
export const SERVICES: PluginCollection = { extension, collection: 'vpn/vpnservices', item: 'vpnservice' }
export const CONNECTIONS: PluginCollection = {
  extension,
  collection: 'vpn/ipsec-site-connections',
  item: 'ipsec_site_connection',
}

/** The connections that have these values. */
export function connectionBlockers(
  context: HookContext,
  query: Readonly<Record<string, string>>,
): Promise<DeleteBlocker[]> {
  return pluginBlockers(context, CONNECTIONS, query)
}
