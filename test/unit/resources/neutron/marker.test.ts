import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  carriesMarker,
  keepMarker,
  markMetadata,
  markText,
  unmarked,
  unmarkText,
} from '../../../../src/resources/common/marker.ts'

const MARKER = '0b9c3c1e-7d0f-4c52-9d0e-5a4f6f1f2a33'
const anyText = fc.string({ unit: 'binary', maxLength: 255, size: 'max' })

describe('markers', () => {
  it('fit in a description whatever the user wrote', async () => {
    await fc.assert(
      fc.property(anyText, (text) => {
        const marked = markText(text, MARKER)
        expect(Array.from(marked).length).toBeLessThanOrEqual(255)
        expect(marked.isWellFormed()).toBe(true)
        expect(carriesMarker(marked, MARKER)).toBe(true)
      }),
    )
  })

  it("cost none of the user's text once the id is known", async () => {
    await fc.assert(fc.property(anyText, (text) => unmarkText(keepMarker(text, MARKER)) === text))
  })

  it('are not mistaken for one that begins the same', () => {
    expect(carriesMarker(markText('', `${MARKER}0`), MARKER)).toBe(false)
  })

  it('vanish from descriptions and metadata at any depth', () => {
    const shown = { metadata: markMetadata({ role: 'db' }, MARKER), rules: [{ description: markText('ssh', MARKER) }] }
    expect(unmarked(shown)).toEqual({ metadata: { role: 'db' }, rules: [{ description: 'ssh' }] })
  })
})
