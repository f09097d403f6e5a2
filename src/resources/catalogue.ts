import type { Catalogue } from '../engine/resource-type.ts'
import { awsTypes } from './aws/index.ts'
import { cinderTypes } from './cinder/index.ts'
import type { Cloud } from './cloud.ts'
import { heatTypes } from './heat/index.ts'
import { HEAT_TYPE_NAMES } from './heat/type-names.ts'
import { neutronTypes } from './neutron/index.ts'
import { novaTypes } from './nova/index.ts'

const types = new Map(
  [...heatTypes, ...awsTypes, ...neutronTypes, ...novaTypes, ...cinderTypes].map((type) => [type.name, type]),
)

export const catalogue: Catalogue<Cloud> = {
  types,
  missing: new Set(HEAT_TYPE_NAMES.filter((name) => !types.has(name))),
}
