import { entries } from '../../../engine/resource/coerce.ts'
import type { SignalEndpoint, ResourceData } from '../../../engine/resource/resource-type.ts'
import type { Term, Value } from '../../../hot/value/value.ts'
import { agentMetadata, agentSettings, polledMetadata } from '../../common/agent-metadata.ts'
import type { ServerProperties, ServerSchema } from './schema.ts'

/** A Nova guest's agent reads the cloud's own metadata first, as under Heat. */
const FIRST = ['ec2']

const hasAgent = (properties: ServerProperties): boolean => properties.user_data_format === 'SOFTWARE_CONFIG'

export function bootMetadata(known: ResourceData<ServerSchema>): Value {
  return agentMetadata(known, FIRST)
}

export function serverAgentSettings(known: ResourceData<ServerSchema>): Term {
  return hasAgent(known.properties)
    ? agentSettings(known, FIRST)
    : (entries(known.metadata)?.get('os-collect-config') ?? new Map())
}

export const serverEndpoint: SignalEndpoint<ServerSchema> = {
  isUsed: hasAgent,
  serve: (known) => (hasAgent(known.properties) ? polledMetadata(known, FIRST) : undefined),
}
