import { beforeAll, describe, expect, test } from 'vitest'
import { validateLocalInput } from '../../../src/cli/files/validate.ts'
import { TemplateError } from '../../../src/hot/core/template-error.ts'
import { ABSENT, entries, type Entry, openCorpus } from './corpus.ts'
import { SERVED, STRICTER } from './stricter.ts'

const stricter = new Map(
  Object.values(STRICTER).flatMap(({ says, templates }) => templates.map((path) => [path, says])),
)
const served = new Set(Object.values(SERVED).flat())

/** The operator's validation needs no parameter values. */
const heatAccepts = ({ verdict, valid_if }: Entry) =>
  verdict === 'valid' || valid_if === 'required parameters are given'

test('the corpus is there to be validated', ({ skip }) => {
  skip(ABSENT !== '', ABSENT)
  expect(entries).not.toEqual([])
})

describe.skipIf(ABSENT)('validation of the corpus', () => {
  let corpus: ReturnType<typeof openCorpus>
  beforeAll(() => {
    corpus = openCorpus()
    return corpus.remove
  })

  async function refusalOf(entry: Entry) {
    try {
      validateLocalInput(await corpus.inputOf(entry))
      return undefined
    } catch (error) {
      if (error instanceof TemplateError) return error.message
      throw error
    }
  }

  const named = (wanted: (entry: Entry) => boolean) =>
    entries.filter(wanted).map((entry) => [entry.path, entry] as const)

  test.for(named((entry) => (heatAccepts(entry) ? !stricter.has(entry.path) : served.has(entry.path))))(
    'accepts %s',
    async ([, entry]) => expect(await refusalOf(entry)).toBeUndefined(),
  )

  test.for(named(({ path }) => stricter.has(path)))('refuses %s, which Heat cannot create', async ([path, entry]) => {
    expect((await refusalOf(entry))?.split('\n')[0]).toContain(stricter.get(path))
  })

  test.for(named((entry) => !heatAccepts(entry) && !served.has(entry.path)))(
    'refuses %s, as Heat does, and says where',
    async ([, entry]) => {
      const refusal = await refusalOf(entry)
      expect(refusal).toMatch(/^\S+:\d+:\d+/)
      const missingType = /unknown resource type|but this operator does not/
      expect(refusal).toMatch(entry.verdict === 'needs-service-or-plugin' ? missingType : /./)
    },
  )

  test('lists as exceptions only templates that the corpus has', () => {
    const verdicts = new Map(entries.map(({ path, verdict }) => [path, verdict]))
    expect([...stricter.keys()].filter((path) => verdicts.get(path) !== 'valid')).toEqual([])
    expect([...served].filter((path) => verdicts.get(path) !== 'needs-service-or-plugin')).toEqual([])
  })
})
