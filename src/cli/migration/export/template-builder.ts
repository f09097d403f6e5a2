import { isDeepStrictEqual } from 'node:util'
import type { Json, JsonObject } from '../../../hot/value/plain.ts'
import { isObject } from '../../../openstack/http/fields.ts'
import { catalogue } from '../../../resources/catalogue.ts'
import { idOf, textOf } from '../../../resources/common/response.ts'
import type { Inventory, Kind } from './inventory.ts'

interface ResourceEntry {
  readonly type: string
  readonly properties: JsonObject
  readonly dependsOn?: readonly string[]
}

function isBlank(value: Json | undefined): boolean {
  if (value === undefined || value === null || value === '') return true
  return Array.isArray(value) ? value.length === 0 : isObject(value) && Object.keys(value).length === 0
}

export function pick(object: JsonObject, ...fields: readonly string[]): JsonObject {
  return Object.fromEntries(fields.filter((field) => !isBlank(object[field])).map((field) => [field, object[field]]))
}

export function textsIn(value: Json | undefined): string[] {
  return Array.isArray(value) ? value.map(textOf) : []
}

function slug(text: string): string {
  return (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('_').slice(0, 60)
}

function freeName(preferredName: string, taken: { has(name: string): boolean }): string {
  let name = preferredName
  for (let serial = 2; taken.has(name); serial++) name = `${preferredName}_${serial}`
  return name
}

/** Builds a template. Each object is first included, which names it so that others can refer to it, and then described. */
export class TemplateBuilder {
  readonly inventory: Inventory
  readonly warnings: string[] = []
  /** Physical ids by resource name. */
  readonly adopt = new Map<string, string>()
  readonly #names = new Map<string, string>()
  readonly #resources = new Map<string, JsonObject>()
  readonly #parameters = new Map<string, { readonly description: string; readonly default: string }>()

  constructor(inventory: Inventory) {
    this.inventory = inventory
  }

  all(kind: Kind): readonly JsonObject[] {
    return this.inventory.objects.get(kind) ?? []
  }

  /** The objects of a kind that have been included. */
  included(kind: Kind): JsonObject[] {
    return this.all(kind).filter((object) => this.has(object.id))
  }

  has(id: Json | undefined): boolean {
    return this.#names.has(textOf(id))
  }

  nameOf(id: Json | undefined): string {
    return this.#names.get(textOf(id)) ?? ''
  }

  /** Gives the object a resource name. `noun` is put before a name that is missing, taken or starts with a digit. */
  include(object: JsonObject, noun: string): void {
    const own = slug(textOf(object.name))
    const preferredName = /^[a-z]/.test(own) && !this.adopt.has(own) ? own : [noun, own].filter(Boolean).join('_')
    this.#names.set(idOf(object), this.#reserve(preferredName, idOf(object)))
  }

  describe(object: JsonObject, type: string, properties: JsonObject, dependsOn?: readonly string[]): void {
    this.#write(this.nameOf(object.id), { type, properties, dependsOn })
  }

  /** Adds a resource that no other refers to by id, such as an attachment. Returns its name. */
  addUnreferenced(preferredName: string, id: string, entry: ResourceEntry): string {
    const name = this.#reserve(preferredName, id)
    this.#write(name, entry)
    return name
  }

  /** `get_resource` for the object if it is in the template, and otherwise a parameter. */
  reference(id: Json | undefined, noun: string): Json | undefined {
    const text = textOf(id)
    if (text === '') return undefined
    if (this.has(text)) return { get_resource: this.nameOf(text) }
    const known = this.inventory.networkNames.get(text)
    return this.parameter(known ? `${known} ${noun}` : noun, text)
  }

  /** One parameter serves every use of the same value. */
  parameter(what: string, value: string): Json {
    const description = `The ${what} to use.`
    const [same] =
      [...this.#parameters].find(([, known]) => isDeepStrictEqual(known, { description, default: value })) ?? []
    const name = same ?? freeName(slug(what), this.#parameters)
    this.#parameters.set(name, { description, default: value })
    return { get_param: name }
  }

  template(description: string): JsonObject {
    const parameters = [...this.#parameters].map(([name, rest]) => [name, { type: 'string', ...rest }] as const)
    const sections = { parameters: Object.fromEntries(parameters), resources: Object.fromEntries(this.#resources) }
    return { heat_template_version: '2021-04-16', description, ...pick(sections, 'parameters', 'resources') }
  }

  #reserve(preferredName: string, id: string): string {
    const name = freeName(preferredName, this.adopt)
    this.adopt.set(name, id)
    return name
  }

  /** Leaves out what is undefined, and what is the type's default. */
  #write(name: string, { type, properties, dependsOn = [] }: ResourceEntry): void {
    const schema = catalogue.types.get(type)?.properties
    const stated = Object.entries(properties).filter(
      ([key, value]) => value !== undefined && !isDeepStrictEqual(value, schema?.[key]?.spec.default),
    )
    this.#resources.set(
      name,
      pick({ type, depends_on: dependsOn, properties: Object.fromEntries(stated) }, 'type', 'depends_on', 'properties'),
    )
  }
}
