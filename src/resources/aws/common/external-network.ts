import { onlyExternalNetwork } from '../../neutron/common/external-network.ts'
import type { CallContext } from '../../rest/hook-context.ts'

export { gatewayOf, setGateway } from '../../neutron/common/external-network.ts'

/** The AWS types have no property that could choose among several. */
export function externalNetwork(session: CallContext): Promise<string> {
  return onlyExternalNetwork(session, 'Use OS::Neutron::Router and OS::Neutron::FloatingIP, which name their network.')
}
