import { entries, isEmpty } from '../../engine/resource/coerce.ts'
import type { ResourceData, PeerResource } from '../../engine/resource/context.ts'
import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { record, string } from '../../engine/resource/schema.ts'
import { compareText, str } from '../../hot/value/python.ts'
import { reveal, type Term, type TermDict, type Value } from '../../hot/value/value.ts'
import { resourceName } from './resource-name.ts'

const DEPLOYED_SERVER = 'OS::Heat::DeployedServer'
const DEPLOYMENTS = ['OS::Heat::SoftwareDeployment', 'OS::Heat::StructuredDeployment']

export const transportProperties = {
  software_config_transport: string('How the agent polls: with its `cfn` collector, or for the others with `request`.')
    .oneOf('POLL_SERVER_CFN', 'POLL_SERVER_HEAT', 'POLL_TEMP_URL', 'ZAQAR_MESSAGE')
    .default('POLL_SERVER_CFN')
    .updatable(),
  deployment_swift_data: record('Where Heat keeps the deployments for `POLL_TEMP_URL`. Refused with that transport.', {
    container: string('The Swift container.').length({ min: 1 }),
    object: string('The Swift object.').length({ min: 1 }),
  })
    .default({})
    .updatable(),
}

type AgentHost = Pick<
  ResourceData,
  'id' | 'terms' | 'metadata' | 'address' | 'path' | 'originalName' | 'stack' | 'peersOfType'
>

export function takesDeployments({ type, terms }: Pick<PeerResource, 'type' | 'terms'>): boolean {
  return type === DEPLOYED_SERVER || reveal(terms.get('user_data_format') ?? null) === 'SOFTWARE_CONFIG'
}

/** An agent that was set up to poll a Swift object of its own would wait there for ever. */
export function transportProblems(terms: TermDict): PropertyProblem[] {
  const place = [...(entries(terms.get('deployment_swift_data') ?? null)?.values() ?? [])]
  if (reveal(terms.get('software_config_transport') ?? null) !== 'POLL_TEMP_URL' || place.every(isEmpty)) return []
  const message =
    'deployments are not kept in Swift. Remove it, and set the agent up from the os_collect_config attribute'
  return [{ property: 'deployment_swift_data', message }]
}

/** The token in the URL is the credential. The `cfn` collector will not start without a key to sign with. */
function collector(host: AgentHost, { url, token }: NonNullable<AgentHost['address']>): [string, TermDict] {
  if (reveal(host.terms.get('software_config_transport') ?? null) !== 'POLL_SERVER_CFN') {
    return ['request', new Map([['metadata_url', url]])]
  }
  const settings = {
    metadata_url: url,
    access_key_id: 'heatstack',
    secret_access_key: token,
    stack_name: host.stack.name,
    path: `${resourceName(host).replaceAll('.', '_')}.Metadata`,
  }
  return ['cfn', new Map(Object.entries(settings))]
}

/** The settings of os-collect-config, over the template's own. `first` are the collectors that come before ours. */
export function agentSettings(host: AgentHost, first: readonly string[]): TermDict {
  const given = entries(entries(host.metadata)?.get('os-collect-config') ?? null) ?? []
  const ours = host.address ? [collector(host, host.address)] : []
  return new Map<string, Term>([...given, ['collectors', [...first, ...ours.map(([name]) => name), 'local']], ...ours])
}

export function agentMetadata(host: AgentHost, first: readonly string[], deployments: readonly Term[] = []): Value {
  const own = entries(host.metadata) ?? []
  return reveal(new Map([...own, ['deployments', deployments], ['os-collect-config', agentSettings(host, first)]]))
}

/** What the agent gets when it polls. */
export function polledMetadata(host: AgentHost, first: readonly string[]): Value {
  const deployments = DEPLOYMENTS.flatMap((type) => host.peersOfType(type))
    .filter(({ terms }) => reveal(terms.get('server') ?? null) === host.id)
    .flatMap(({ data }) => entries(data.get('derived') ?? null) ?? [])
    .toSorted((a, b) => compareText(nameField(a), nameField(b)))
  return agentMetadata(host, first, deployments)
}

export const nameField = (fields: TermDict): string => str(reveal(fields.get('name') ?? null))
