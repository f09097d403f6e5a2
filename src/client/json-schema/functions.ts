import { VERSIONS } from '../../hot/evaluate/versions.ts'

export type JsonSchema = Readonly<Record<string, unknown>>

const DESCRIPTIONS = new Map(
  Object.entries({
    get_param: "A parameter's value, or a part of it: name, or [name, key or index, ...].",
    get_resource: 'The id of a resource of this template.',
    get_attr: "A resource's attribute, or a part of it: [resource, attribute, key or index, ...].",
    get_file: 'The text of a file, by its path relative to this template.',
    list_join: 'Joins the items of lists into a text: [separator, list, ...].',
    str_replace: 'A text with placeholders replaced: {template, params}.',
    str_replace_strict: 'As str_replace, and each placeholder must be in the text.',
    str_replace_vstrict: 'As str_replace_strict, and no value may be empty.',
    str_split: 'Splits a text into a list, or gives one item: [separator, text, index].',
    resource_facade: 'The metadata, deletion_policy or update_policy of the resource that this template implements.',
    repeat: 'A list with one copy of a template for each item: {for_each, template}.',
    digest: 'The hash of a text, in hex: [algorithm, text].',
    map_merge: 'Merges a list of maps, in which the later ones win.',
    map_replace: 'A map with keys or values replaced: [map, {keys, values}].',
    yaql: 'The result of a YAQL expression: {expression, data}.',
    if: 'One of two values: [condition, if true, if false].',
    filter: 'A list without some values: [values, list].',
    make_url: 'A URL from its parts: {scheme, username, password, host, port, path, query, fragment}.',
    list_concat: 'Joins a list of lists into one.',
    list_concat_unique: 'Joins a list of lists into one, without repeated items.',
    contains: 'Whether a list has a value: [value, list].',
  }),
)

/** A call of any version's function. Those of CloudFormation are accepted and not offered. */
export function functionCall(): JsonSchema {
  const names = new Set(VERSIONS.flatMap(({ functions }) => [...functions.names()]))
  const properties = [...names].map((name) => {
    const description = DESCRIPTIONS.get(name)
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
