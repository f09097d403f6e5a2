import type { Spec } from '../../api/spec.ts'

/** An object that a spec names. */
export interface Reference {
  /** Secret, ConfigMap, or the kind of a Flux source. */
  readonly kind: string
  readonly name: string
  /** Set if only this key is read. */
  readonly key?: string
  /** It has a login, so another with the same access will do. */
  readonly isLogin: boolean
}

const KINDS_BY_FIELD: ReadonlyMap<string, string> = new Map([
  ['secretRef', 'Secret'],
  ['secretKeyRef', 'Secret'],
  ['configMapRef', 'ConfigMap'],
  ['configMapKeyRef', 'ConfigMap'],
])

function text(object: object, field: string): string | undefined {
  const value: unknown = Reflect.get(object, field)
  return typeof value === 'string' ? value : undefined
}

function referencesIn(parent: object, holdsLogin: boolean): Reference[] {
  return Object.entries(parent).flatMap(([field, value]: [string, unknown]) => {
    if (typeof value !== 'object' || value === null) return []
    const kind = field === 'sourceRef' ? text(value, 'kind') : KINDS_BY_FIELD.get(field)
    const name = text(value, 'name')
    if (kind && name) return [{ kind, name, key: text(value, 'key'), isLogin: holdsLogin }]
    return referencesIn(value, text(value, 'url') !== undefined)
  })
}

/** They are found by their fields' names, so that a new kind of source is not overlooked. */
export function referencesOf({
  cloud,
  template,
  environments,
  files,
  filesFrom,
  parametersFrom,
  adopt,
}: Spec): Reference[] {
  const inputs = [template, environments, Object.values(files ?? {}), filesFrom, parametersFrom, adopt?.valuesFrom]
  return [...referencesIn(cloud ?? {}, true), ...referencesIn(inputs, false)]
}
