import { entries } from '../../../engine/resource/coerce.ts'
import type { ResourceData } from '../../../engine/resource/context.ts'
import type { SignalEndpoint } from '../../../engine/resource/resource-type.ts'
import type { Term, Value } from '../../../hot/value/value.ts'
import { agentMetadata, agentSettings, polledMetadata } from '../../common/agent-metadata.ts'
import type { ServerProperties, ServerSchema } from './schema.ts'

/** A Nova guest's agent reads the cloud's own metadata first, as under Heat. */
const FIRST = ['ec2']

const hasAgent = (properties: ServerProperties): boolean => properties.user_data_format === 'SOFTWARE_CONFIG'

export function bootMetadata(server: ResourceData<ServerSchema>): Value {
  return agentMetadata(server, FIRST)
}

export function serverAgentSettings(server: ResourceData<ServerSchema>): Term {
  return hasAgent(server.properties)
    ? agentSettings(server, FIRST)
    : (entries(server.metadata)?.get('os-collect-config') ?? new Map())
}

export const serverEndpoint: SignalEndpoint<ServerSchema> = {
  isUsed: hasAgent,
  serve: (server) => (hasAgent(server.properties) ? polledMetadata(server, FIRST) : undefined),
}
