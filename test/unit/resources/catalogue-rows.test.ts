import { expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { allRows } from '../../lab/catalogue/row.ts'

const rows = Map.groupBy(await allRows(), ({ type }) => type)
const types = [...catalogue.types.values()]

test('every type has a row in the lab suite, or says why the lab cannot run it', () => {
  expect(types.filter(({ name, notRun }) => !rows.has(name) && !notRun).map(({ name }) => name)).toEqual([])
})

test.for(['update', 'replace'] as const)('every type that can %s has a row that does so, or says why not', (step) => {
  const lacking = types.filter(({ name, properties }) => {
    const possible = Object.values(properties).some(
      ({ spec }) => !spec.renamedTo && !spec.immutable && Boolean(spec.updatable) === (step === 'update'),
    )
    return possible && rows.get(name)?.every((row) => !row[step] && !row.without?.[step])
  })
  expect(lacking.map(({ name }) => name)).toEqual([])
})
