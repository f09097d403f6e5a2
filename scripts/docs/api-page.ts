import { z } from 'zod'
import { DURATION } from '../../src/api/duration.ts'
import { anchor, blocks, code, prose, table } from './markdown.ts'

const schemaShape = z.object({
  type: z.string().optional(),
  format: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  enum: z.array(z.string()).optional(),
  pattern: z.string().optional(),
  maxLength: z.number().optional(),
  maxItems: z.number().optional(),
  maxProperties: z.number().optional(),
  required: z.array(z.string()).optional(),
  'x-kubernetes-validations': z.array(z.object({ message: z.string() })).optional(),
  get properties(): z.ZodOptional<z.ZodRecord<z.ZodString, typeof schemaShape>> {
    return z.record(z.string(), schemaShape).optional()
  },
  get items(): z.ZodOptional<typeof schemaShape> {
    return schemaShape.optional()
  },
  get additionalProperties(): z.ZodOptional<typeof schemaShape> {
    return schemaShape.optional()
  },
})
type Schema = z.output<typeof schemaShape>

const versionShape = z.object({
  name: z.string(),
  additionalPrinterColumns: z.array(
    z.object({ name: z.string(), jsonPath: z.string(), priority: z.number().optional() }),
  ),
  schema: z.object({ openAPIV3Schema: schemaShape }),
})
const crdShape = z.object({
  spec: z.object({
    group: z.string(),
    names: z.object({ kind: z.string(), shortNames: z.array(z.string()) }),
    versions: z.tuple([versionShape]),
  }),
})

function limits(schema: Schema): string {
  const most = (count: number | undefined, what: string): string[] =>
    count === undefined ? [] : [`at most ${count.toLocaleString('en')} ${what}`]
  return [
    ...(schema.enum ? [schema.enum.map(code).join(', ')] : []),
    ...(isDuration(schema) ? [] : most(schema.maxLength, 'characters')),
    ...most(schema.maxItems ?? schema.maxProperties, 'items'),
    ...(schema['x-kubernetes-validations'] ?? []).map(({ message }) => message),
  ].join('; ')
}

function isDuration({ pattern }: Schema): boolean {
  return pattern === DURATION.source
}

function defaultOf({ default: value, properties }: Schema): string {
  if (value === undefined || properties) return ''
  return code(typeof value === 'string' ? value : JSON.stringify(value))
}

/** One section for each distinct object, named for the first place where it appears. */
class Sections {
  readonly #byShape = new Map<string, { readonly path: string; text: string }>()

  get texts(): string[] {
    return [...this.#byShape.values()].map(({ text }) => text)
  }

  typeOf(schema: Schema, path: string): string {
    if (schema.items) return `list of ${this.typeOf(schema.items, `${path}[]`)}`
    if (schema.additionalProperties) return `map of ${this.typeOf(schema.additionalProperties, `${path}.*`)}`
    if (schema.properties) return this.#link(schema, path)
    if (schema.type === 'object') return 'map of any value'
    if (schema.format === 'date-time') return 'time'
    return isDuration(schema) ? 'duration' : (schema.type ?? 'any value')
  }

  #link(schema: Schema, path: string): string {
    const shape = JSON.stringify([schema.properties, schema.required])
    const known = this.#byShape.get(shape)
    if (known) return `[${code(known.path)}](#${anchor(known.path)})`
    const section = { path, text: '' }
    this.#byShape.set(shape, section)
    const rows = Object.entries(schema.properties ?? {}).map(([name, field]) => [
      code(name),
      this.typeOf(field, `${path}.${name}`),
      schema.required?.includes(name) ? '**required**' : defaultOf(field),
      field.properties ? '' : limits(field),
      prose(field.description ?? ''),
    ])
    section.text = blocks(
      `${path.includes('.') ? '###' : '##'} ${code(path)}`,
      schema.description && prose(schema.description),
      limits(schema) && `Rule: ${limits(schema)}.`,
      table(['field', 'type', 'default', 'limits', 'meaning'], rows),
    )
    return `[object](#${anchor(path)})`
  }
}

export function apiPage(crd: unknown): string {
  const { group, names, versions } = crdShape.parse(crd).spec
  const [{ name, schema, additionalPrinterColumns }] = versions
  const sections = new Sections()
  for (const [field, inner] of Object.entries(schema.openAPIV3Schema.properties ?? {})) sections.typeOf(inner, field)
  const columns = additionalPrinterColumns.map((column) => [
    column.priority ? `${column.name} (with \`-o wide\`)` : column.name,
    code(column.jsonPath),
  ])
  return `${blocks(
    '<!-- Generated from the CRD by `npm run generate`. -->',
    '# API reference',
    `${code(names.kind)}, ${code(`${group}/${name}`)}, namespaced, short name ${names.shortNames.map(code).join(', ')}. ` +
      `${schema.openAPIV3Schema.description} [HeatStack](heatstack.md) has examples, the annotations and the conditions.`,
    'A duration is written as `90s`, `10m` or `1h30m`, and a time as RFC 3339 has it.',
    '[spec](#spec) · [status](#status) · [Columns](#columns)',
    ...sections.texts,
    '## Columns',
    table(['`kubectl get hs`', 'from'], columns),
  )}\n`
}
