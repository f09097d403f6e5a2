import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { apiFiles } from '../../../scripts/api-files.ts'
import { anchor } from '../../../scripts/docs/markdown.ts'

const files = apiFiles()

test.for([...files])('%s is what `npm run generate` writes', ([path, text]) => {
  expect(readFileSync(path, 'utf8')).toBe(text)
})

test('every link in the API reference leads to one heading', () => {
  const page = files.get('docs/api.md')!
  const headings = [...page.matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchor(heading!))
  expect(headings).toEqual([...new Set(headings)])
  expect(headings).toEqual(expect.arrayContaining([...page.matchAll(/\]\(#(.*?)\)/g)].map(([, target]) => target)))
})
