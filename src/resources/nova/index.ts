import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { flavor } from './flavor.ts'
import { novaFloatingIp, novaFloatingIpAssociation } from './floating-ip.ts'
import { hostAggregate } from './host-aggregate.ts'
import { keyPair } from './key-pair/key-pair.ts'
import { quota } from './quota.ts'
import { server } from './server/server.ts'
import { serverGroup } from './server-group.ts'

export const novaTypes: readonly ResourceType<Cloud>[] = [
  flavor,
  hostAggregate,
  keyPair,
  novaFloatingIp,
  novaFloatingIpAssociation,
  quota,
  server,
  serverGroup,
]
