import type { JsonObject } from '../../hot/value/plain.ts'
import { isSameName, onlyCandidate } from '../common/recovery.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { idOf, textOf } from '../common/response.ts'

interface NameSearch {
  readonly findByNaturalKey: (context: HookContext) => Promise<string[]>
  readonly recover: (context: HookContext) => Promise<string | undefined>
}

function nameOf({ terms, physicalName }: HookContext): string {
  return (textOf(plainTerms(terms).name) || physicalName).trim()
}

/** Finds the objects of a type that has no place for a marker, and whose name is unique. */
export function byName(noun: string, list: (context: HookContext) => Promise<JsonObject[]>): NameSearch {
  return {
    findByNaturalKey: async (context) => (await list(context)).filter(({ name }) => name === nameOf(context)).map(idOf),
    async recover(context) {
      const alike = (await list(context)).filter(({ name }) => isSameName(context, nameOf(context), textOf(name)))
      return onlyCandidate(noun, alike.map(idOf))
    },
  }
}
