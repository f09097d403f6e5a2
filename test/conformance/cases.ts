import { readdirSync, readFileSync } from 'node:fs'
import type { SourceFile, StackInput } from '../../src/hot/core/definition.ts'
import { loads } from '../../src/hot/value/json.ts'
import { str } from '../../src/hot/value/python.ts'
import { type Dict, isDict, isList, type Value } from '../../src/hot/value/value.ts'

export interface Case {
  readonly id: string
  readonly input: StackInput
  /** The outputs, or the stage at which Heat failed. */
  readonly expected: Dict | string
}

const FOLDER = new URL('language/', import.meta.url)

function dict(value: Value | undefined): Dict {
  return isDict(value) ? value : new Map()
}

function text(value: Value | undefined): string {
  return str(value ?? '')
}

function parseCase(line: string): Case {
  const fields = dict(loads(line))
  const expectation = dict(fields.get('expect'))
  const environments = fields.get('environments')
  const file = (path: string, content: Value | undefined): SourceFile => ({ path, text: text(content) })
  return {
    id: text(fields.get('id')),
    input: {
      template: file('root-template.yaml', fields.get('template')),
      environments: (isList(environments) ? environments : []).map((each, i) => file(`environment-${i}.yaml`, each)),
      files: [...dict(fields.get('files'))].map(([path, content]) => file(path, content)),
      parameters: dict(fields.get('parameters')),
    },
    expected: expectation.has('error')
      ? text(dict(expectation.get('error')).get('stage'))
      : dict(expectation.get('outputs')),
  }
}

/** Every recorded case, with exact numbers. */
export function recordedCases(): Case[] {
  return readdirSync(FOLDER)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(new URL(name, FOLDER), 'utf8').split('\n').filter(Boolean).map(parseCase))
}
