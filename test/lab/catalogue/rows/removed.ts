import { removedTypes } from '../../../../src/resources/heat/removed.ts'
import type { Row } from '../row.ts'

export const rows: Row[] = removedTypes.map(({ name }) => ({
  type: name,
  properties: { anything: 1 },
  update: { anything: 2 },
  attributes: { show: null },
}))
