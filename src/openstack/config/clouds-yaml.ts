import { FAILSAFE_SCHEMA, loadAll, mergeTag, realMapTag, YAMLException } from 'js-yaml'
import { findInvisibleNear, findPasteMistake } from '../../hot/value/paste-hints.ts'
import { child, layeredOptions, type YamlMap } from './layers.ts'
import { type CloudOptions, profileOf, SECRET_OPTIONS, settingsError, withoutLineBreak } from './options.ts'

/** Every scalar stays a string, so a password such as 0123 or 1e5 is sent as typed. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(mergeTag, realMapTag)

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

export function cloudNames(keys: ReadonlyMap<string, string>, key: string): unknown[] {
  return [...(child(parse(key, keys.get(key) ?? ''), 'clouds')?.keys() ?? [])]
}

/** A vendor profile that the Secret itself defines. */
export function publicCloud(keys: ReadonlyMap<string, string>, profile: string): YamlMap | undefined {
  return child(section(keys, 'clouds-public', 'public-clouds'), profile)
}

/** A vendor's JSON document, read as clouds.yaml is. Throws OpenStackError. */
export function profileIn(place: string, text: string): YamlMap | undefined {
  return child(parse(place, text), 'profile')
}

export function readCloudsYaml(
  keys: ReadonlyMap<string, string>,
  key: string,
  choice: { readonly name?: string; readonly region?: string },
): CloudOptions {
  const clouds = child(parse(key, keys.get(key) ?? ''), 'clouds') ?? new Map<unknown, unknown>()
  const name = chooseCloud(key, clouds, choice.name)
  const place = `${key}, cloud "${name}"`
  const apart = SECRET_OPTIONS.map(
    (option) => [option, withoutLineBreak(keys.get(`OS_${option.toUpperCase()}`) ?? '')] as const,
  )
  const own = [child(clouds, name), child(section(keys, 'secure', 'clouds'), name)]
  const profile = profileOf(layeredOptions(place, own))
  const base = profile === undefined ? undefined : publicCloud(keys, profile)
  return layeredOptions(place, [new Map(apart), base, ...own], choice.region)
}
