import type { ResourceType } from '../../engine/index.ts'
import { PARAMETER_TYPES } from '../../hot/constraints/convert.ts'
import { type Version, VERSIONS } from '../../hot/evaluate/versions.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { functionCall, type JsonSchema } from './functions.ts'
import { CALL, recordSchema, requiredIn, valueOrCall } from './properties.ts'

const any = (description: string): JsonSchema => ({ description })
const typed = (type: string | string[], description: string): JsonSchema => ({ type, description })
const closed = (properties: JsonSchema, more: JsonSchema = {}): JsonSchema => ({
  type: 'object',
  properties,
  additionalProperties: false,
  ...more,
})
const section = (description: string, entry: JsonSchema): JsonSchema => ({
  type: ['object', 'null'],
  description,
  additionalProperties: entry,
})
const bounds = (description: string): JsonSchema =>
  closed({ min: any('The least.'), max: any('The most.') }, { description })
/** An editor offers the functions here, and takes any other value too. */
const anyValue = (description: string): JsonSchema => ({ description, anyOf: [{}, CALL] })

const CONSTRAINT = closed({
  length: bounds('The number of characters or items.'),
  range: bounds('The bounds of a number, both included.'),
  modulo: closed(
    { step: any('The divisor.'), offset: any('The remainder.') },
    { description: 'A multiple of step, plus offset.' },
  ),
  allowed_values: typed('array', 'The only values that are accepted.'),
  allowed_pattern: typed('string', 'A Python regular expression that the whole value must match.'),
  custom_constraint: typed('string', 'A named check, such as ip_addr or nova.flavor.'),
  description: any('The message for a value that is refused.'),
})

const PARAMETER = closed(
  {
    type: { enum: PARAMETER_TYPES, description: "The parameter's type." },
    label: any('A name for people to read.'),
    description: any('What the parameter is for.'),
    default: any('The value when none is given.'),
    hidden: typed(['boolean', 'string', 'number', 'null'], 'Masks the value wherever it would be shown.'),
    immutable: typed(['boolean', 'string', 'number', 'null'], 'Refuses an update that changes the value.'),
    constraints: { type: ['array', 'null'], description: 'Checks of the value.', items: CONSTRAINT },
    tags: typed('array', 'Words that group parameters.'),
    schema: { description: 'Heat accepts it and does nothing with it.', doNotSuggest: true },
  },
  { required: ['type'] },
)

const TYPES = [...catalogue.types.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1))
const definitionName = ({ name }: ResourceType<unknown>): string => name.replaceAll('::', '.')

function describeType({ summary, attributes }: ResourceType<unknown>): string {
  const names = Object.keys(attributes)
  return names.length > 0 ? `${summary} Attributes: ${names.join(', ')}.` : summary
}

function rulesFor(type: ResourceType<unknown>, { words }: Version): JsonSchema {
  const required = requiredIn(type.properties)
  const properties = {
    [words.type]: { description: describeType(type) },
    ...(!type.open && { [words.properties]: { $ref: `#/definitions/${definitionName(type)}` } }),
    ...(type.updatePolicy && { [words.updatePolicy]: valueOrCall(recordSchema(type.updatePolicy)) }),
  }
  // Heat does not check the properties of a resource that is external, or that its condition leaves out.
  const unless = {
    if: {
      anyOf: [
        { required: ['external_id'] },
        { required: [words.condition] },
        { required: [words.properties], properties: { [words.properties]: CALL } },
      ],
    },
    else: { required: [words.properties], properties: { [words.properties]: { required } } },
  }
  // oxlint-disable-next-line unicorn/no-thenable -- `then` is a keyword of JSON Schema
  return {
    if: { properties: { [words.type]: { const: type.name } }, required: [words.type] },
    // oxlint-disable-next-line unicorn/no-thenable -- This is JSON Schema's keyword.
    then: { properties, ...(required.length > 0 && unless) },
  }
}

function resourceSchema(version: Version): JsonSchema {
  const { words, format, deletionPolicies } = version
  const names = { enum: TYPES.map(({ name }) => name), enumDescriptions: TYPES.map(({ summary }) => summary) }
  const properties = {
    [words.type]: {
      description: "A resource type, a nested template's path, or a name from the resource registry.",
      anyOf: [names, { type: 'string' }],
    },
    [words.properties]: typed(['object', 'null'], "The resource's settings, which depend on its type."),
    [words.metadata]: typed(['object', 'null'], 'Data that is kept with the resource, for its guest.'),
    [words.dependsOn]: {
      ...typed(['string', 'array', 'null'], 'Resources that must be complete before this one.'),
      items: { type: 'string' },
    },
    [words.deletionPolicy]: {
      description: 'What happens to the object when the stack no longer has it.',
      ...valueOrCall({ enum: [...deletionPolicies.keys()] }),
    },
    [words.updatePolicy]: typed(['object', 'null'], 'How a group is created and updated, such as in batches.'),
    [words.description]: any('What the resource is for.'),
    [words.condition]: any('The resource exists only if this condition holds.'),
    ...(format === 'hot' && {
      external_id: {
        description: 'The id of an object that the stack refers to, and never changes or deletes.',
        ...valueOrCall({ type: 'string' }),
      },
    }),
  }
  return closed(properties, {
    additionalProperties: format !== 'hot',
    required: [words.type],
    allOf: TYPES.map((type) => rulesFor(type, version)),
  })
}

function sectionsOf(version: Version): JsonSchema {
  const { words } = version
  const output = {
    [words.value]: anyValue("The output's value."),
    [words.description]: any('What the output is for.'),
    [words.condition]: any('The output is null unless this condition holds.'),
  }
  return {
    [words.description]: any('What the template is for.'),
    [words.conditions]: section('Conditions by name, made of equals, not, and, or and parameters.', {}),
    [words.resources]: section('The resources, by name.', resourceSchema(version)),
    [words.outputs]: section('Values that the stack publishes, by name.', {
      type: 'object',
      properties: output,
      required: [words.value],
    }),
  }
}

function hotSchema(versions: readonly Version[], newest: Version): JsonSchema {
  const group = {
    label: any("The group's name."),
    description: any('What the group is for.'),
    parameters: typed('array', 'The names of its parameters.'),
  }
  const sections = {
    [newest.key]: {
      description: 'The version of the template language, which decides what functions there are.',
      enum: versions.toReversed().flatMap(({ date, alias }) => (alias ? [date, alias] : [date])),
    },
    parameter_groups: {
      ...typed(['array', 'null'], 'How a form groups and orders the parameters.'),
      items: { type: 'object', properties: group },
    },
    parameters: section("The template's inputs, by name.", PARAMETER),
    ...sectionsOf(newest),
  }
  return closed(sections, { required: [newest.key] })
}

/**
 * A JSON Schema (draft 7) for templates in either format. It leaves to `validate` what depends on the template's version, on
 * other files or on values, and it takes any type's name, since an environment may define it.
 */
export function templateSchema(): JsonSchema {
  const { hot = [], cfn = [] } = Object.groupBy(VERSIONS, ({ format }) => format)
  const [newest, cloudFormation] = [hot.at(-1), cfn[0]]
  const definitions = TYPES.map((type) => [definitionName(type), valueOrCall(recordSchema(type.properties))] as const)
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Heat template',
    if: { type: 'object', anyOf: cfn.map(({ key }) => ({ required: [key] })) },
    // oxlint-disable-next-line unicorn/no-thenable -- `then` is a keyword of JSON Schema
    then: cloudFormation && { properties: sectionsOf(cloudFormation) },
    else: newest && hotSchema(hot, newest),
    definitions: { function: functionCall(), ...Object.fromEntries(definitions) },
  }
}
