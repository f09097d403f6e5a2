import { map } from '../../../engine/resource/schema.ts'
import { derive } from '../../../hot/value/value.ts'
import { localType } from '../../common/define.ts'
import { storedConfig } from './software-config.ts'
import { emitYaml } from './yaml-emitter.ts'

export const cloudConfig = localType({
  name: 'OS::Heat::CloudConfig',
  summary: 'A `#cloud-config` document for cloud-init.',
  properties: { cloud_config: map('The document, which is written out as YAML.') },
  ...storedConfig,
  compute: ({ terms }) => ({
    config: derive(terms.get('cloud_config') ?? null, (document) => `#cloud-config\n${emitYaml(document)}`),
  }),
})
