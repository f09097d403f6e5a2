import type { Catalogue } from '../engine/resource/resource-type.ts'
import { aodhTypes } from './aodh/index.ts'
import { awsTypes } from './aws/index.ts'
import { barbicanTypes } from './barbican/index.ts'
import { cinderTypes } from './cinder/index.ts'
import type { Cloud } from './cloud/cloud.ts'
import { designateTypes } from './designate/index.ts'
import { servedBy } from './cloud/features.ts'
import { glanceTypes } from './glance/index.ts'
import { heatTypes } from './heat/index.ts'
import { HEAT_TYPE_NAMES } from './heat/type-names.ts'
import { servesLookup } from './cloud/lookup-types.ts'
import { manilaTypes } from './manila/index.ts'
import { keystoneTypes } from './keystone/index.ts'
import { neutronTypes } from './neutron/index.ts'
import { novaTypes } from './nova/index.ts'
import { octaviaTypes } from './octavia/index.ts'
import { swiftTypes } from './swift/index.ts'

const types = new Map(
  [
    ...heatTypes,
    ...awsTypes,
    ...neutronTypes,
    ...novaTypes,
    ...servedBy('volume', cinderTypes),
    ...keystoneTypes,
    ...servedBy('image', glanceTypes),
    ...servedBy('share', manilaTypes),
    ...servedBy('alarming', aodhTypes),
    ...servedBy('key-manager', barbicanTypes),
    ...servedBy('dns', designateTypes),
    ...servedBy('object-store', swiftTypes),
    ...servedBy('load-balancer', octaviaTypes),
  ].map((type) => [type.name, type]),
)

export const catalogue: Catalogue<Cloud> = {
  types,
  missing: new Set(HEAT_TYPE_NAMES.filter((name) => !types.has(name))),
  serves: servesLookup,
}
