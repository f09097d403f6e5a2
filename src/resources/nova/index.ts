import type { ResourceType } from '../../engine/resource-type.ts'
import type { Cloud } from '../cloud.ts'
import { keyPair } from './key-pair.ts'
import { server } from './server.ts'
import { serverGroup } from './server-group.ts'

export const novaTypes: readonly ResourceType<Cloud>[] = [keyPair, server, serverGroup]
