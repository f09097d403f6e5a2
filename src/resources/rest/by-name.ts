import type { JsonObject } from '../../hot/value/plain.ts'
import { isSameName, onlyCandidate } from '../common/recovery.ts'
import { plainTerms, type CallContext } from '../common/hook-context.ts'
import { idOf, textOf } from '../common/response.ts'

interface NameSearch {
  readonly twins: (context: CallContext) => Promise<string[]>
  readonly recover: (context: CallContext) => Promise<string | undefined>
}

function nameOf({ terms, physicalName }: CallContext): string {
  return (textOf(plainTerms(terms).name) || physicalName).trim()
}

/** Finds the objects of a type that has no place for a marker, and whose name is unique. */
export function byName(noun: string, list: (context: CallContext) => Promise<JsonObject[]>): NameSearch {
  return {
    twins: async (context) => (await list(context)).filter(({ name }) => name === nameOf(context)).map(idOf),
    async recover(context) {
      const alike = (await list(context)).filter(({ name }) => isSameName(context, nameOf(context), textOf(name)))
      return onlyCandidate(noun, alike.map(idOf))
    },
  }
}
