import { z } from 'zod'
import { serialize } from '../../../client/text/serialize.ts'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { VERSIONS } from '../../../hot/evaluate/versions.ts'
import { FUNCTION_DESCRIPTIONS } from '../../../hot/functions/descriptions.ts'
import { catalogue } from '../../../resources/catalogue.ts'
import { describeType, type PropertyDescription } from '../../terminal/resource-type.ts'
import { NotFound } from '../session/session.ts'
import { task } from '../session/task.ts'

const nothing = z.object({})

const EMPTY_VALUES = { string: '', any: '', integer: 0, number: 0, boolean: false, list: [], map: {} }

/** A resource with its required properties, and the others as comments. */
function snippetOf(type: string, properties: Readonly<Record<string, PropertyDescription>>): string {
  const usable = Object.entries(properties).filter(([, each]) => !each.deprecated && each.unsupported === undefined)
  const lines = usable
    .toSorted(([, a], [, b]) => Number(b.required ?? false) - Number(a.required ?? false))
    .flatMap(([name, property]) => {
      const entry = serialize({ [name]: property.default ?? EMPTY_VALUES[property.type] }, 'yaml').trimEnd()
      return entry.split('\n').map((line) => `    ${property.required ? '' : '# '}${line}`)
    })
  const name = (type.split('::').at(-1) ?? type).replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase()
  return [`${name}:`, `  type: ${type}`, ...(lines.length > 0 ? ['  properties:', ...lines] : []), ''].join('\n')
}

const isAws = (name: string): number => Number(name.startsWith('AWS::'))

export const resourceTypes = task(nothing, () =>
  [...catalogue.types.values()]
    .toSorted((a, b) => isAws(a.name) - isAws(b.name) || (a.name < b.name ? -1 : 1))
    .map(({ name, summary, properties, attributes }) => ({
      name,
      summary,
      keywords: [...Object.keys(properties), ...Object.keys(attributes)].join(' '),
    })),
)

export const resourceType = task(z.object({ name: z.string().max(255) }), (_, { name }) => {
  const [type, reason] = [catalogue.types.get(name), catalogue.missing.get(name)]
  if (reason) throw new NotFound(`Heat has the type ${name}, but this operator does not, because ${reason}`)
  if (!type) throw new NotFound(`there is no resource type "${name}".${didYouMean(name, catalogue.types.keys())}`)
  const described = describeType(type)
  const holdsData = type.kind === 'object' && type.holdsData === true
  return {
    ...described,
    holdsData,
    judgesUpdates: 'classify' in type && type.classify !== undefined,
    snippet: snippetOf(name, described.properties),
  }
})

/** The newest version of HOT comes first. */
export const templateVersions = task(nothing, () =>
  VERSIONS.map(({ key, date, alias, format, functions, conditionFunctions }, index) => {
    const previous = format === 'hot' ? VERSIONS[index - 1] : undefined
    const [inValues, inConditions] = [functions.usableNames(), conditionFunctions.usableNames()]
    const names = [...new Set([...inValues, ...inConditions])].toSorted()
    const before = previous && [...previous.functions.usableNames(), ...previous.conditionFunctions.usableNames()]
    return {
      key,
      date,
      alias,
      format,
      functions: names.map((name) => ({
        name,
        description: FUNCTION_DESCRIPTIONS.get(name),
        inValues: inValues.includes(name),
        inConditions: inConditions.includes(name),
        isNew: before?.includes(name) === false,
      })),
      removed: before?.filter((name) => !names.includes(name)) ?? [],
    }
  }).toSorted((a, b) => b.date.localeCompare(a.date)),
)
