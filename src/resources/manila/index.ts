import { securityService } from './security-service.ts'
import { shareNetwork } from './share-network.ts'
import { shareType } from './share-type.ts'
import { share } from './share.ts'

export const manilaTypes = [share, shareNetwork, shareType, securityService]
