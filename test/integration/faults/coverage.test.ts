import { expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { FAULT_ROWS, hasCloudObjects, LATE_DUPLICATES, titleOf, WITHOUT_WRITES } from './fault-rows.ts'

const types = [...catalogue.types.keys()].filter(hasCloudObjects)

test('every type with objects in the cloud has a row in the fault suite', () => {
  const covered = new Set([...FAULT_ROWS.map(({ type }) => type), ...WITHOUT_WRITES])
  expect(types.filter((name) => !covered.has(name))).toEqual([])
})

test('every row that may leave a duplicate is a row of the suite', () => {
  expect(FAULT_ROWS.map(titleOf)).toEqual(expect.arrayContaining(Object.keys(LATE_DUPLICATES)))
})
