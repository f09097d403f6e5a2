import { recordSet } from './record-set.ts'
import { zone } from './zone.ts'

export const designateTypes = [zone, recordSet]
