import { VERSIONS } from '../../hot/evaluate/versions.ts'
import { FUNCTION_DESCRIPTIONS } from '../../hot/functions/descriptions.ts'
import { ApiError } from '../protocol/errors.ts'
import type { Row } from '../protocol/query.ts'

/** OpenStack's own API tests match this one. */
const DESCRIPTIONS = new Map([...FUNCTION_DESCRIPTIONS, ['get_file', 'A function for including a file inline.']])

export function listTemplateVersions(): Row[] {
  return VERSIONS.map(({ key, date, format, alias }) => ({
    version: `${key}.${date}`,
    type: format,
    aliases: alias ? [`${key}.${alias}`] : [],
  }))
}

export function listFunctions(name: string, withConditions: boolean): Row[] {
  const version = VERSIONS.find(
    ({ key, date, alias = date }) => name === `${key}.${date}` || name === `${key}.${alias}`,
  )
  if (!version) throw new ApiError(404, 'NotFound', `Template with version ${name} not found`)
  const names = new Set([
    ...version.functions.usableNames(),
    ...(withConditions ? version.conditionFunctions.usableNames() : []),
  ])
  return [...names].map((each) => ({
    functions: each,
    description: DESCRIPTIONS.get(each) ?? 'The CloudFormation function of this name.',
  }))
}
