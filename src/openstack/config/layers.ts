import { type CloudOptions, isVerbatim, settingsError } from './options.ts'

export type YamlMap = ReadonlyMap<unknown, unknown>
type Layers = readonly (YamlMap | undefined)[]

const NULL = /^(~|null|Null|NULL)?$/
const IN_AUTH =
  /^(auth_url|user|password|project|domain|application_credential|token|trust_id|system_scope|identity_provider|protocol|client_|access_token|discovery_endpoint|oauth2_)/
const MAY_BE_LIST = /(^|_)(interface|endpoint_type)$|^(region_name|auth_methods)$/
const NAMES_SCOPE = /^(project|tenant|user_domain|domain)_/

export function child(parent: unknown, name: string): YamlMap | undefined {
  const value: unknown = parent instanceof Map ? parent.get(name) : undefined
  return value instanceof Map ? value : undefined
}

/** `-` may stand for `_`. */
function entriesOf(layer: YamlMap | undefined): [string, unknown][] {
  return [...(layer ?? [])].flatMap(([name, value]): [string, unknown][] =>
    typeof name === 'string' && value !== '' ? [[name.replaceAll('-', '_'), value]] : [],
  )
}

/** Later layers win. Within one, `auth:` wins over the top level. */
function flatten(layers: Layers): Map<string, unknown> {
  return new Map(layers.flatMap((layer) => [...entriesOf(layer), ...entriesOf(child(layer, 'auth'))]))
}

/** For these options openstacksdk lets the top level win, and for all others `auth:`, so no reader can tell. */
function checkScopeIsStatedOnce(place: string, layer: YamlMap | undefined): void {
  const inAuth = new Map(entriesOf(child(layer, 'auth')))
  const [name] =
    entriesOf(layer).find(([option, value]) => NAMES_SCOPE.test(option) && (inAuth.get(option) ?? value) !== value) ??
    []
  if (name) throw settingsError(place, `${name} and auth.${name} differ; remove one`)
}

function textOf(name: string, value: unknown): string | undefined {
  const isList = Array.isArray(value) && MAY_BE_LIST.test(name) && value.every((item) => typeof item === 'string')
  if (isList) return value.filter((item) => !NULL.test(item)).join(',')
  return typeof value === 'string' ? value : undefined
}

/** `regions:` lists names, or `{name, values}` with options for that region alone. The first one is the default. */
function regionLayers(place: string, options: ReadonlyMap<string, unknown>, wanted: string | undefined): Layers {
  const regions: unknown[] = [options.get('regions') ?? []].flat()
  const names = regions.map((region): unknown => (region instanceof Map ? region.get('name') : region))
  if (names.some((name) => typeof name !== 'string'))
    throw settingsError(place, 'each item of regions must be a name, or a map with name and values')
  const own = textOf('region_name', options.get('region_name'))?.split(',')[0]?.trim()
  const name = wanted ?? (own === undefined || NULL.test(own) ? names[0] : own)
  return name === undefined ? [] : [child(regions[names.indexOf(name)], 'values'), new Map([['region_name', name]])]
}

/** The options of an entry of clouds.yaml, whose layers are such as its profile, itself and its part of secure.yaml. */
export function layeredOptions(place: string, layers: Layers, region?: string): CloudOptions {
  for (const layer of layers) checkScopeIsStatedOnce(place, layer)
  const options = flatten([...layers, ...regionLayers(place, flatten(layers), region)])
  const spell = (name: string): string => (IN_AUTH.test(name) ? `auth.${name}` : name)
  const get = (name: string): string | undefined => {
    if (!options.has(name)) return undefined
    const text = textOf(name, options.get(name))
    if (text === undefined) throw settingsError(place, `${spell(name)} must be text; put it in quotes`)
    if (isVerbatim(name)) return text
    return NULL.test(text.trim()) ? undefined : text.trim()
  }
  // Options for other programs, such as `networks`, are lists and maps.
  const names = (): string[] =>
    [...options].flatMap(([name, value]) => (textOf(name, value) !== undefined || IN_AUTH.test(name) ? [name] : []))
  return { place, get, names, spell }
}

/** An option that `own` lacks comes from `defaults`. */
export function withDefaults(own: CloudOptions, defaults: CloudOptions): CloudOptions {
  const hasOlderName = (name: string): boolean =>
    name.endsWith('interface') && own.get(name.replace(/interface$/, 'endpoint_type')) !== undefined
  return {
    ...own,
    get: (name) => own.get(name) ?? (hasOlderName(name) ? undefined : defaults.get(name)),
    names: () => [...new Set([...own.names(), ...defaults.names()])],
  }
}
