import { entries } from '../../../engine/resource/coerce.ts'
import type { Expanding, Expansion } from '../../../engine/resource/expansion.ts'
import type { Embedding } from '../../../hot/core/definition.ts'
import { UNKNOWN } from '../../../hot/value/value.ts'

/** A template or a set of parameter names that is not known yet leaves the members open. */
export function embedStack(
  { parent, definition, facade, identity, terms }: Expanding,
  template: Embedding['template'] | undefined,
  from: Embedding['from'],
  minutes: number | undefined,
): Expansion {
  const given = terms.get(from.parameters) ?? new Map()
  const parameters = given === UNKNOWN ? undefined : entries(given)
  if (!template || !parameters) return { stack: parent.assemble(definition, [], identity), undecided: true }
  const stack = parent.embed(definition, { template, parameters, from }, facade, identity)
  return { stack, undecided: stack.undecided, timeoutMillis: minutes && minutes > 0 ? minutes * 60_000 : undefined }
}
