import { expect, test } from 'vitest'
import { hasAllTexts } from '../../../src/engine/format/shared-texts.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { type Fault, World } from '../../../testbed/engine/world.ts'

/** With half of a surrogate pair, which UTF-8 cannot hold. */
const scriptOf = (edition: string) => `${edition} "\uD800" {"$text":"abc"}\n`.repeat(200)

function sharing(edition: string, count = 3): [object, object] {
  const script = { get_param: 'script' }
  const member = { type: 'OS::Heat::SoftwareConfig', properties: { config: script }, metadata: { script } }
  const template = {
    parameters: { script: { type: 'string' } },
    resources: { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: member } } },
    outputs: { script: { value: script } },
  }
  return [template, { parameters: { script: scriptOf(edition) } }]
}

/** The kinds of document, other than revisions, that hold an edition of the script. */
const holders = (documents: ReadonlyMap<string, string>, edition: string) =>
  [...documents]
    .filter(([key, text]) => !key.startsWith('revision/') && text.includes(`${edition} `))
    .map(([key]) => key.split('/')[0])

test('a text is stored once, reads back the same, and goes with its last use', async () => {
  const stack = new Harness()
  await stack.apply(...sharing('first', 50))
  const { documents } = stack.store
  expect(holders(documents, 'first')).toEqual(['text'])
  const state = readState(documents)
  expect(state.at('group/49')[0]?.data.get('config')).toBe(scriptOf('first'))
  expect(state.outputs?.values.get('script')).toBe(scriptOf('first'))
  await stack.apply(...sharing('second', 50))
  expect([holders(documents, 'first'), holders(documents, 'second')]).toEqual([[], ['text']])
  await stack.delete()
  expect(holders(documents, 'second')).toEqual([])
})

test.each<Fault>(['crash before', 'crash during', 'crash after', 'refused', 'lost'])(
  'no document names a missing text, and none is left over (%s, at every write)',
  async (fault) => {
    let nth = 0
    for (let writes = Infinity; nth++ < writes;) {
      const world = new World({}, nth)
      await world.give(...sharing('first')).settle()
      writes = 0
      world.fault = () => {
        expect(hasAllTexts(world.documents)).toBe(true)
        return ++writes === nth ? fault : undefined
      }
      expect((await world.give(...sharing('second')).settle()).stackStatus).toBe('UPDATE_COMPLETE')
      await world.annotate('check').pass(1000)
      expect(holders(world.documents, 'second')).toEqual(['text'])
      expect(readState(world.documents).outputs?.values.get('script')).toBe(scriptOf('second'))
      expect(holders(world.documents, 'first')).toEqual([])
    }
    expect(nth).toBeGreaterThan(5)
  },
)
