import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { resourcePages } from '../../../scripts/docs/pages.ts'
import { typeSection } from '../../../scripts/docs/type-section.ts'
import { integer, listOf, record, string } from '../../../src/engine/resource/schema.ts'

test('docs/resources is what `npm run generate` writes', () => {
  const written = readdirSync('docs/resources').map((name) => [name, readFileSync(`docs/resources/${name}`, 'utf8')])
  expect(Object.fromEntries(written)).toEqual(Object.fromEntries(resourcePages()))
})

test("a type's section gives every fact of its schema", () => {
  const section = typeSection({
    kind: 'local',
    name: 'OS::Toy::Box',
    summary: 'A box.',
    notRun: 'No cloud has boxes.',
    properties: {
      name: string('Like <stack>-box.').pattern('a|b').required(),
      title: string('').renamedTo('name'),
      toys: listOf('Its toys.', record('', { size: integer('In cm.').range({ min: 1 }).default(3) })).updatable(),
    },
    attributes: { weight: 'In grams.' },
    attribute: () => null,
  })
  expect(section.split('\n')).toEqual(
    expect.arrayContaining([
      '**Not run on a real cloud.** No cloud has boxes.',
      '| `name` | string | **required** | matches `a\\|b` | replace | Like \\<stack>-box. |',
      '| `title` | string |  |  |  | An old spelling of `name`. |',
      '| `toys` | list of map |  |  | update | Its toys. |',
      '| `toys[].size` | integer | `3` | at least 1 |  | In cm. |',
      '| `weight` | In grams. |',
    ]),
  )
})
