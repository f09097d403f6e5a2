import { onlyExternalNetwork } from '../../clients/neutron/external-network.ts'
import type { HookContext } from '../../common/hook-context.ts'

/** The AWS types have no property that could choose among several. */
export function externalNetwork(context: HookContext): Promise<string> {
  return onlyExternalNetwork(context, 'Use OS::Neutron::Router and OS::Neutron::FloatingIP, which name their network.')
}
