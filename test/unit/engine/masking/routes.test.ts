import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readState } from '../../../../src/engine/state/state.ts'
import { tracesOf } from '../../../e2e/resilience/traces.ts'
import { Watched } from './audience.ts'
import { KINDS, repeatSecret, ROUTES, SPELLINGS } from './routes.ts'

const WORD = 'Zq81kTn30aLx'

async function expectMasked(secret: string, word: string, how: Parameters<typeof repeatSecret>[2]) {
  const stack = new Watched()
  const text = await repeatSecret(stack, secret, how)
  for (const _ of ['before a restart', 'after it']) {
    const { inPublic } = stack
    expect(inPublic).toContain('******')
    expect(inPublic).not.toContain(text)
    expect(inPublic.toLowerCase()).not.toContain(word.toLowerCase())
    expect(tracesOf(secret, inPublic)).toEqual([])
    await stack.restart()
  }
  await stack.stop()
}

const kinds = Object.keys(KINDS)
const routes = Object.keys(ROUTES)
const spellings = Object.keys(SPELLINGS)

test.each(kinds.flatMap((kind) => routes.map((route) => [kind, route])))('%s is masked in %s', (kind, route) =>
  expectMasked(WORD, WORD, { kind, route, spelling: 'verbatim' }),
)

test.each(spellings)('a secret that is not ASCII is masked when it comes back %s', (spelling) =>
  expectMasked(`pä"\\'😀 &\nZq81kT`, 'Zq81kT', { kind: 'a parameter', route: "a guest's data", spelling }),
)

test('no kind of secret comes out by any route in any spelling', async () => {
  const filler = fc.string({ unit: fc.constantFrom(...`aZ7 \n\t"'\\%&<>+/=,:;#äßЖ字😀`), maxLength: 12 })
  const how = fc.record({
    kind: fc.constantFrom(...kinds),
    route: fc.constantFrom(...routes),
    spelling: fc.constantFrom(...spellings),
  })
  const word = fc.stringMatching(/^Q[0-9]z[A-Za-z0-9]{5,24}$/)
  await fc.assert(
    fc.asyncProperty(filler, word, filler, how, (before, middle, after, chosen) =>
      expectMasked(before + middle + after, middle, chosen),
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) },
  )
})

test("state that has no list of hidden values still masks a nested template's", async () => {
  const stack = new Watched()
  const how = { kind: "a nested template's hidden parameter", route: "another resource's attribute" }
  await repeatSecret(stack, WORD, { ...how, spelling: 'verbatim' })
  await stack.stop()
  expect(stack.store.documents.delete('secrets')).toBe(true)
  await stack.restart()
  stack.cloud.complaint = `got ${WORD}`
  await stack.ask('check')
  expect(stack.inPublic).toContain('got ******')
})

test('a field that masking does not know is treated as a message', async () => {
  const stack = new Watched()
  await repeatSecret(stack, WORD, { kind: 'a parameter', route: "a cloud's error", spelling: 'verbatim' })
  const added = (text: string) => ({ notes: [{ remark: `got ${text}` }], byName: new Map([[text, text]]) })
  expect(readState(stack.store.documents).secrets.mask(added(WORD))).toEqual(added('******'))
})
