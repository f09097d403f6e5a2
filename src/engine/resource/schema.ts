import { fromPlain, type Json } from '../../hot/value/plain.ts'
import type { Dict, Value } from '../../hot/value/value.ts'

export type PropertyConstraint =
  | { readonly kind: 'allowed_values'; readonly values: readonly Value[] }
  | { readonly kind: 'range' | 'length'; readonly min?: number; readonly max?: number }
  | { readonly kind: 'allowed_pattern'; readonly pattern: string }
  | { readonly kind: 'custom_constraint'; readonly name: string }

export interface PropertySpec {
  readonly type: 'string' | 'integer' | 'number' | 'boolean' | 'list' | 'map' | 'any'
  readonly description: string
  readonly constraints: readonly PropertyConstraint[]
  readonly required?: boolean
  readonly default?: Value
  /** Changes in place. Otherwise a change replaces the resource. */
  readonly updatable?: boolean
  /** A change is refused. */
  readonly immutable?: boolean
  readonly items?: PropertySpec
  readonly schema?: Schema
  /** The kind of object that the value names. The type's methods see its id, pinned until the template's value changes. */
  readonly resolves?: string
  /** An old spelling: the value moves to this sibling before anything else looks at it. */
  readonly renamedTo?: string
  readonly support?: 'DEPRECATED' | 'HIDDEN'
  /** The API's name for it where that differs, or false if the type's own methods send it. */
  readonly sentAs?: string | false
  /** Masked even when the template gives it in the clear. */
  readonly secret?: boolean
  /** Giving it a value other than the default is an error with this message. */
  readonly unsupported?: string
}

/** A property whose type's methods see a `T`. */
export class Property<T> {
  declare readonly typed: T
  readonly spec: PropertySpec
  constructor(spec: PropertySpec) {
    this.spec = spec
  }

  with<U = T>(more: Partial<PropertySpec>): Property<U> {
    return new Property<U>({ ...this.spec, ...more })
  }
  required(): Property<NonNullable<T>> {
    return this.with({ required: true })
  }
  default(value: Json): Property<NonNullable<T>> {
    return this.with({ default: fromPlain(value) })
  }
  updatable(): Property<T> {
    return this.with({ updatable: true })
  }
  immutable(): Property<T> {
    return this.with({ immutable: true })
  }
  oneOf(...values: readonly Json[]): Property<T> {
    return this.#constrain({ kind: 'allowed_values', values: values.map(fromPlain) })
  }
  range(bounds: { min?: number; max?: number }): Property<T> {
    return this.#constrain({ kind: 'range', ...bounds })
  }
  length(bounds: { min?: number; max?: number }): Property<T> {
    return this.#constrain({ kind: 'length', ...bounds })
  }
  pattern(pattern: string): Property<T> {
    return this.#constrain({ kind: 'allowed_pattern', pattern })
  }
  /** One of Heat's custom constraints, such as `ip_addr` or `nova.keypair`. */
  custom(name: string): Property<T> {
    return this.#constrain({ kind: 'custom_constraint', name })
  }
  resolves(kind: string): Property<T> {
    return this.with({ resolves: kind })
  }
  renamedTo(name: string): Property<undefined> {
    return this.with({ renamedTo: name, support: 'HIDDEN' })
  }
  deprecated(): Property<T> {
    return this.with({ support: 'DEPRECATED' })
  }
  hidden(): Property<T> {
    return this.with({ support: 'HIDDEN' })
  }
  sentAs(name: string | false): Property<T> {
    return this.with({ sentAs: name })
  }
  secret(): Property<T> {
    return this.with({ secret: true })
  }
  unsupported(message: string): Property<T> {
    return this.with({ unsupported: message })
  }

  #constrain(constraint: PropertyConstraint): Property<T> {
    return this.with({ constraints: [...this.spec.constraints, constraint] })
  }
}

export type Schema = Readonly<Record<string, Property<unknown>>>

/** What a type's methods see. An absent property without a default is undefined; a null one is its type's empty value, as in Heat. */
export type Properties<S extends Schema> = { readonly [K in keyof S]: S[K]['typed'] }

function property<T>(type: PropertySpec['type'], description: string): Property<T | undefined> {
  return new Property({ type, description, constraints: [] })
}

export const string = (description: string): Property<string | undefined> => property('string', description)
export const integer = (description: string): Property<number | undefined> => property('integer', description)
export const number = (description: string): Property<number | undefined> => property('number', description)
export const boolean = (description: string): Property<boolean | undefined> => property('boolean', description)
export const anything = (description: string): Property<Value | undefined> => property('any', description)
/** A map with the user's own keys. */
export const map = (description: string): Property<Dict | undefined> => property('map', description)
/** A list of anything. */
export const list = (description: string): Property<readonly Value[] | undefined> => property('list', description)

export function listOf<T>(description: string, item: Property<T>): Property<readonly NonNullable<T>[] | undefined> {
  return property('list', description).with({ items: item.spec })
}

/** A map with fixed keys. */
export function record<S extends Schema>(description: string, schema: S): Property<Properties<S> | undefined> {
  return property('map', description).with({ schema })
}

/** The name or id of a cloud object, checked before anything is created. The type's methods see the id. */
export function reference(kind: string, description: string): Property<string | undefined> {
  return string(description).custom(kind).resolves(kind)
}

export interface AttributeSpec {
  readonly description: string
  /** Can change without an update of this resource, so it is read afresh and never stored. */
  readonly live?: boolean
  /** Reading it is an error when the operator has no signal URL. */
  readonly needsSignalUrl?: boolean
  readonly support?: 'DEPRECATED' | 'HIDDEN'
}

/** A string is an attribute's description. `show` is implied. */
export type Attributes = Readonly<Record<string, string | AttributeSpec>>
