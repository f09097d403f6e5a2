import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { dumps, loads } from '../../../../src/hot/value/json.ts'
import { DEFAULT_LIMITS } from '../../../../src/hot/core/limits.ts'
import { evaluateYaql, parseYaql, YaqlError } from '../../../../src/hot/yaql/index.ts'

const read = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8')
const data = loads(read('data.json'))
const cases = read('answers.tsv')
  .trimEnd()
  .split('\n')
  .map((line) => line.split('\t'))

function answer(source: string) {
  let failure = 'syntax error'
  try {
    const expression = parseYaql(source)
    failure = 'error'
    return dumps(evaluateYaql(expression, data, DEFAULT_LIMITS))
  } catch (error) {
    if (error instanceof YaqlError) return failure
    throw error
  }
}

test.each(cases)('%s gives what the yaql library gives', (source, recorded) => {
  expect(answer(source)).toBe(recorded)
})
