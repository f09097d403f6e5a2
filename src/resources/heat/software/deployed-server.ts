import { isEmpty } from '../../../engine/resource/coerce.ts'
import { map, string } from '../../../engine/resource/schema.ts'
import { localType } from '../../common/define.ts'
import { agentSettings, polledMetadata, transportProblems, transportProperties } from '../../common/agent-metadata.ts'

export const deployedServer = localType({
  name: 'OS::Heat::DeployedServer',
  summary: 'A machine that exists already and takes deployments. Set its agent up from `os_collect_config`.',
  properties: {
    name: string('Defaults to a name made from the stack and the resource.').updatable(),
    metadata: map('Has no effect, as in Heat.').deprecated().updatable(),
    ...transportProperties,
  },
  attributes: {
    name: "The server's name.",
    os_collect_config: { description: "The settings of the machine's os-collect-config agent.", needsSignalUrl: true },
  },
  onlyInStack: true,
  endpoint: { serve: (resource) => polledMetadata(resource, []) },
  validate: (_, terms) => transportProblems(terms),
  attribute(resource, name) {
    if (name === 'os_collect_config') return agentSettings(resource, [])
    if (name !== 'name') return null
    return isEmpty(resource.terms.get('name')) ? resource.physicalName : (resource.terms.get('name') ?? null)
  },
})
