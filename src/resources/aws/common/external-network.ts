import { onlyExternalNetwork } from '../../clients/neutron/external-network.ts'
import type { CallContext } from '../../common/hook-context.ts'

/** The AWS types have no property that could choose among several. */
export function externalNetwork(session: CallContext): Promise<string> {
  return onlyExternalNetwork(session, 'Use OS::Neutron::Router and OS::Neutron::FloatingIP, which name their network.')
}
