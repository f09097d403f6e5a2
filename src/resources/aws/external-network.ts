import { onlyExternalNetwork } from '../neutron/external-network.ts'
import type { Session } from '../rest/notes.ts'

export { gatewayOf, setGateway } from '../neutron/external-network.ts'

/** The AWS types have no property that could choose among several. */
export function externalNetwork(session: Session): Promise<string> {
  return onlyExternalNetwork(session, 'Use OS::Neutron::Router and OS::Neutron::FloatingIP, which name their network.')
}
