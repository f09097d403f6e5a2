import { VERSIONS } from '../../hot/evaluate/versions.ts'
import { FUNCTION_DESCRIPTIONS } from '../../hot/functions/descriptions.ts'

export type JsonSchema = Readonly<Record<string, unknown>>

/** A call of any version's function. Those of CloudFormation are accepted and not offered. */
export function functionCall(): JsonSchema {
  const names = new Set(VERSIONS.flatMap(({ functions }) => [...functions.names()]))
  const properties = [...names].map((name) => {
    const description = FUNCTION_DESCRIPTIONS.get(name)
    return [
      name,
      description ? { description } : { description: 'A CloudFormation function.', doNotSuggest: true },
    ] as const
  })
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    additionalProperties: false,
    minProperties: 1,
    maxProperties: 1,
  }
}
