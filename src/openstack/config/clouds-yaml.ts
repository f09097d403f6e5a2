import { FAILSAFE_SCHEMA, loadAll, mergeTag, realMapTag, YAMLException } from 'js-yaml'
import { findInvisibleNear, findPasteMistake } from '../../hot/value/paste-hints.ts'
import { isVerbatim, type CloudOptions, settingsError, withoutLineBreak } from './options.ts'

type YamlMap = ReadonlyMap<unknown, unknown>

/** Every scalar stays a string, so a password such as 0123 or 1e5 is sent as typed. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(mergeTag, realMapTag)
const NULL = /^(~|null|Null|NULL)?$/
const IN_AUTH = /^(auth_url|user|password|project|application_credential|token)/

/** The Secret's key for a file such as `clouds`, under any extension that the `openstack` client reads. */
export function keyOf(keys: ReadonlyMap<string, string>, stem: string): string | undefined {
  return ['yaml', 'yml', 'json'].map((extension) => `${stem}.${extension}`).find((key) => keys.has(key))
}

function position(key: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split('\n')
  return `${key}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`
}

function parse(key: string, saved: string): unknown {
  const text = saved.replaceAll(/\r\n?/g, '\n')
  // Lines that are indented with no-break spaces parse, as keys that nothing reads.
  const pasted = findPasteMistake(text, text.length)
  if (pasted) throw settingsError(position(key, text, pasted.offset), pasted.message)
  try {
    return loadAll(text, { schema: SCHEMA, json: true })[0]
  } catch (error) {
    // The parser's own words can quote the text, which may be a password.
    const mark = error instanceof YAMLException ? error.mark : undefined
    const invisible = mark && findInvisibleNear(text, mark.position)
    if (invisible) throw settingsError(position(key, text, invisible.offset), invisible.message)
    const tab = text.search(/^ *\t/m)
    if (tab >= 0 && tab <= (mark?.position ?? 0)) {
      throw settingsError(position(key, text, tab), 'this line is indented with a tab; use spaces')
    }
    throw settingsError(
      mark ? position(key, text, mark.position) : key,
      'not valid YAML',
      'Check the indentation, and quote values that contain ": " or start with a symbol such as *, !, @ or %.',
    )
  }
}

function child(parent: unknown, name: string): YamlMap | undefined {
  const value: unknown = parent instanceof Map ? parent.get(name) : undefined
  return value instanceof Map ? value : undefined
}

function section(keys: ReadonlyMap<string, string>, stem: string, name: string): YamlMap {
  const key = keyOf(keys, stem)
  return (key === undefined ? undefined : child(parse(key, keys.get(key) ?? ''), name)) ?? new Map()
}

function chooseCloud(key: string, clouds: YamlMap, wanted: string | undefined): string {
  const names = [...clouds.keys()].filter((name) => typeof name === 'string')
  const chosen = wanted ?? (names.length === 1 ? names[0] : undefined)
  if (chosen !== undefined && names.includes(chosen)) return chosen
  if (names.length === 0) throw settingsError(key, 'there is no entry under a top-level "clouds:"')
  const problem = wanted === undefined ? 'spec.cloud.name must choose a cloud' : `there is no cloud "${wanted}"`
  throw settingsError(key, `${problem}; it has ${names.join(', ')}`)
}

/** Later layers win. Within one, `auth:` wins over the top level, and `-` may stand for `_`. */
function flatten(layers: readonly (YamlMap | undefined)[]): Map<string, unknown> {
  const entries = layers.flatMap((layer) => [...(layer ?? []), ...(child(layer, 'auth') ?? [])])
  return new Map(
    entries.flatMap(([name, value]): [string, unknown][] =>
      typeof name === 'string' && value !== '' ? [[name.replaceAll('-', '_'), value]] : [],
    ),
  )
}

/** `regions:` lists names, or `{name, values}` with options for that region alone. */
function regionLayers(options: ReadonlyMap<string, unknown>, wanted: string | undefined): (YamlMap | undefined)[] {
  const listed = options.get('regions')
  const regions: unknown[] = Array.isArray(listed) ? listed : []
  const names = regions.map((region): unknown => (region instanceof Map ? region.get('name') : region))
  const name = wanted ?? options.get('region_name') ?? (names.length === 1 ? names[0] : undefined)
  return name === undefined ? [] : [child(regions[names.indexOf(name)], 'values'), new Map([['region_name', name]])]
}

export function cloudNames(keys: ReadonlyMap<string, string>, key: string): unknown[] {
  return [...(child(parse(key, keys.get(key) ?? ''), 'clouds')?.keys() ?? [])]
}

export function readCloudsYaml(
  keys: ReadonlyMap<string, string>,
  key: string,
  choice: { readonly name?: string; readonly region?: string },
): CloudOptions {
  const clouds = child(parse(key, keys.get(key) ?? ''), 'clouds') ?? new Map<unknown, unknown>()
  const name = chooseCloud(key, clouds, choice.name)
  const place = `${key}, cloud "${name}"`
  const own = [child(clouds, name), child(section(keys, 'secure', 'clouds'), name)]
  const profile = flatten(own).get('profile') ?? flatten(own).get('cloud')
  const base = typeof profile === 'string' ? child(section(keys, 'clouds-public', 'public-clouds'), profile) : undefined
  const general = flatten([base, ...own])
  if (typeof profile === 'string' && !base && !general.has('auth_url')) {
    throw settingsError(place, `the vendor profile "${profile}" is not built in; add auth.auth_url`)
  }
  const options = flatten([base, ...own, ...regionLayers(general, choice.region)])
  const spell = (option: string): string => (IN_AUTH.test(option) ? `auth.${option}` : option)
  const get = (option: string): string | undefined => {
    const value = options.get(option)
    if (value === undefined) {
      // The clouds.yaml that Horizon hands out has no password.
      return isVerbatim(option)
        ? withoutLineBreak(keys.get(`OS_${option.toUpperCase()}`) ?? '') || undefined
        : undefined
    }
    if (typeof value !== 'string') throw settingsError(place, `${spell(option)} must be text; put it in quotes`)
    if (isVerbatim(option)) return value
    return NULL.test(value.trim()) ? undefined : value.trim()
  }
  return { place, get, spell }
}
