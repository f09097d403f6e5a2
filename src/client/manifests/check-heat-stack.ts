import { evaluate } from '@marcbachmann/cel-js'
import { z } from 'zod'
import { type Spec, specSchema } from '../../api/spec.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { isObject } from '../../openstack/http/fields.ts'
import type { Fields } from './manifests.ts'

/** The parts of a JSON Schema that the API server acts on and zod does not. */
interface SchemaNode {
  readonly properties?: Readonly<Record<string, SchemaNode>>
  readonly additionalProperties?: SchemaNode | boolean
  readonly items?: SchemaNode
  readonly maxProperties?: number
  readonly 'x-kubernetes-validations'?: readonly { readonly rule: string; readonly message: string }[]
}

const METADATA_FIELDS = [
  ...'name generateName namespace labels annotations finalizers ownerReferences uid resourceVersion generation'.split(
    ' ',
  ),
  ...'creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink'.split(' '),
]

const OBJECT: SchemaNode = {
  properties: {
    apiVersion: {},
    kind: {},
    metadata: { properties: Object.fromEntries(METADATA_FIELDS.map((name) => [name, {}])) },
    spec: z.toJSONSchema(specSchema, { io: 'input' }) as SchemaNode,
    status: {},
  },
}

function childOf({ properties, additionalProperties }: SchemaNode, key: string): SchemaNode | undefined {
  if (properties) return Object.hasOwn(properties, key) ? properties[key] : undefined
  return typeof additionalProperties === 'object' ? additionalProperties : {}
}

/** The API server drops a null where the schema has a type. */
function withoutNulls(value: unknown, node: SchemaNode = {}): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, node.items))
  if (!isObject(value)) return value
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const child = childOf(node, key) ?? {}
    return item === null && 'type' in child ? [] : [[key, withoutNulls(item, child)] as const]
  })
  return Object.fromEntries(entries)
}

function* walk(value: unknown, node: SchemaNode | undefined, path: string): Generator<[unknown, SchemaNode, string]> {
  if (!node || value === undefined) return
  yield [value, node, path]
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* walk(item, node.items, `${path}[${index}]`)
  else if (isObject(value))
    for (const [key, item] of Object.entries(value))
      yield* walk(item, childOf(node, key), path ? `${path}.${key}` : key)
}

function unknownFields([value, node, path]: [unknown, SchemaNode, string]): Problem[] {
  return Object.keys(isObject(value) ? value : {})
    .filter((key) => !childOf(node, key))
    .map((key) => ({
      message: `${path ? `${path}: ` : ''}unknown field "${key}".${didYouMean(key, Object.keys(node.properties ?? {}))}`,
    }))
}

function brokenRules([self, node, path]: [unknown, SchemaNode, string]): Problem[] {
  const { maxProperties = Infinity, 'x-kubernetes-validations': rules = [] } = node
  const broken = rules.filter(({ rule }) => evaluate(rule, { self }) === false).map(({ message }) => message)
  if (isObject(self) && Object.keys(self).length > maxProperties)
    broken.push(`must have at most ${maxProperties} entries`)
  return broken.map((message) => ({ message: `${path}: ${message}` }))
}

/** The spec with its defaults, if the API server would accept this HeatStack under strict validation. Throws TemplateError. */
export function checkHeatStack(fields: Fields): Spec {
  const spec = withoutNulls(fields.spec, OBJECT.properties?.spec)
  const { data, error } = specSchema.safeParse(spec, {
    error: ({ input }) => (input === undefined ? 'it is required' : undefined),
  })
  const problems = [
    ...walk({ ...fields, spec }, OBJECT, '').flatMap(unknownFields),
    ...(error?.issues ?? []).map(({ path, message }) => ({
      message: `${z.core.toDotPath(['spec', ...path])}: ${message}`,
    })),
    ...(data ? walk({ spec: data }, OBJECT, '').flatMap(brokenRules) : []),
  ]
  if (!data || problems.length > 0) throw new TemplateError(problems)
  return data
}
