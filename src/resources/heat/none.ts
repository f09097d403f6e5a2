import { localType } from '../common/define.ts'

export const none = localType({
  name: 'OS::Heat::None',
  summary: 'Does nothing. Map a type to it in the resource registry to switch that type off.',
  open: true,
  properties: {},
  attributes: {},
  attribute: () => null,
})
