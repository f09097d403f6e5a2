import { expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { LOOKUP_KINDS } from '../../../src/resources/cloud/lookup-kinds.ts'
import { TYPES_BY_LOOKUP } from '../../../src/resources/cloud/lookup-types.ts'

test('the table of what each look-up finds names only look-ups and types that exist', () => {
  expect([...TYPES_BY_LOOKUP.keys()].filter((kind) => !LOOKUP_KINDS.has(kind))).toEqual([])
  expect([...TYPES_BY_LOOKUP.values()].flat().filter((type) => !catalogue.types.has(type))).toEqual([])
})
