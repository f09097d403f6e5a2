import type { EventSinkEntry } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { dumps } from '../../hot/value/json.ts'
import { isDict, reveal, stringAt } from '../../hot/value/value.ts'
import type { EventSink } from '../resource/event-sink.ts'
import { PropertyChecker } from '../resource/property-checker.ts'
import type { Validator, ValidatorOptions } from './validator.ts'

const MOST_SINKS = 16

type Findings = Pick<Validator, 'diagnostics' | 'givenNames'>

function checkEntry<C>(
  { value, locate }: EventSinkEntry,
  { diagnostics, givenNames }: Findings,
  { catalogue, limits }: ValidatorOptions<C>,
): EventSink | undefined {
  const type = stringAt(value, 'type') ?? ''
  const schema = catalogue.eventSinks?.get(type)?.properties
  if (!isDict(value) || !schema) {
    const known = [...(catalogue.eventSinks?.keys() ?? [])]
    const message = `an event sink is a map whose "type" is ${known.join(' or ')}.${didYouMean(type, known)}`
    diagnostics.report({ place: locate(['type']), message })
    return undefined
  }
  const checker = new PropertyChecker(`the event sink ${type}`, locate, limits)
  const terms = checker.record(schema, new Map([...value].filter(([key]) => key !== 'type')), [])
  for (const problem of checker.problems) diagnostics.report(problem)
  diagnostics.lookUp(checker.lookups)
  const ownTargets = checker.lookups
    .filter(({ kind, value: name }) =>
      givenNames
        .get(name)
        ?.values()
        .some((each) => catalogue.serves?.(each, kind)),
    )
    .map(({ kind, value: name }) => [kind, name] as const)
  return { type, properties: dumps(reveal(terms)), ownTargets }
}

/** Call once the stack's resources have been visited. An entry that several environments have counts once. */
export function checkEventSinks<C>(
  entries: readonly EventSinkEntry[],
  findings: Findings,
  options: ValidatorOptions<C>,
): EventSink[] {
  const place = entries[MOST_SINKS]?.locate([])
  if (place) findings.diagnostics.report({ place, message: `a stack may have up to ${MOST_SINKS} event sinks` })
  const sinks = entries.slice(0, MOST_SINKS).flatMap((entry) => checkEntry(entry, findings, options) ?? [])
  return [...new Map(sinks.map((sink) => [sink.type + sink.properties, sink])).values()]
}
