import { isDeepStrictEqual } from 'node:util'
import type { SpecInput } from '../../api/spec.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { isKnown, reveal } from '../../hot/value/value.ts'

export function changedKeys(old: ReadonlyMap<string, unknown>, now: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...old.keys(), ...now.keys()])].filter((part) => !isDeepStrictEqual(old.get(part), now.get(part)))
}

/** The parts whose content differs, wherever it is stored. It gives no values, because only the template tells which are hidden. */
export function changedInputs(before: StackInput, after: StackInput): string[] {
  const partsOf = ({ template, environments, files, parameters }: StackInput): Map<string, unknown> =>
    new Map<string, unknown>([
      ['template', template.text],
      ['environments', environments.map(({ text }) => text)],
      ...files.map(({ path, text }) => [`file ${path}`, text] as const),
      ...[...parameters].map(([name, term]) => [`parameter ${name}`, isKnown(term) ? reveal(term) : term] as const),
    ])
  return changedKeys(partsOf(before), partsOf(after))
}

/** For a user who may not read the content: the parts whose entries in the spec differ. */
export function changedSources(before: SpecInput, after: SpecInput): string[] {
  const partsOf = ({
    template,
    environments,
    files = {},
    parameters = {},
    parametersFrom = [],
  }: SpecInput): Map<string, unknown> =>
    new Map<string, unknown>([
      ['template', template],
      ['environments', environments],
      ...Object.entries(files).map(([path, source]) => [`file ${path}`, source] as const),
      ...Object.entries(parameters).map(([key, value]) => [`parameter ${key}`, value] as const),
      ...parametersFrom.map((source) => [`parameter ${source.name}`, source] as const),
    ])
  return changedKeys(partsOf(before), partsOf(after))
}
