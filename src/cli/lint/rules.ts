import type { Problem } from '../../hot/core/template-error.ts'
import { quote } from '../../hot/value/quote.ts'
import { isDict, type Term } from '../../hot/value/value.ts'
import { VERSIONS } from '../../hot/evaluate/versions.ts'
import { childOf } from '../../hot/yaml/source-map.ts'
import { looksSecret } from '../../client/text/secret-names.ts'
import { successorOf } from '../../resources/heat/retired.ts'
import { type Call, type Rule, type LintContext, subjectOf } from './lint-context.ts'

const READS_RESOURCE = ['get_resource', 'get_attr', 'Ref', 'Fn::GetAtt']
const CONFIGS = ['SoftwareConfig', 'StructuredConfig', 'SoftwareComponent', 'CloudConfig', 'MultipartMime', 'None']
/** Each `str_replace` key is compared with every other, so larger maps are skipped. */
const MAX_KEYS = 500

function typeOf({ template }: LintContext, name: Term | undefined): string {
  const type = typeof name === 'string' ? childOf(template.resources.get(name), template.version.words.type) : undefined
  return typeof type === 'string' ? type : ''
}

/** A rule that gives at most one warning for each resource. */
function onResources(check: (context: LintContext, name: string, type: string) => string | false | undefined): Rule {
  return (context) =>
    [...context.template.resources.keys()].flatMap((name) => {
      const message = check(context, name, typeOf(context, name))
      return message
        ? [{ place: context.template.locate([context.template.version.words.resources, name]), message }]
        : []
    })
}

const unusedParameters: Rule = ({ template: { parameters }, calls }) => {
  const used = new Set(calls.filter(({ name }) => name === 'get_param' || name === 'Ref').map(subjectOf))
  // A computed name could be that of any parameter.
  if ([...used].some((name) => isDict(name))) return []
  return [...parameters].flatMap(([name, schema]) =>
    schema && !used.has(name)
      ? [{ place: schema.locate([]), message: 'nothing in this template uses the parameter' }]
      : [],
  )
}

const exposedSecrets: Rule = ({ template: { parameters, version } }) =>
  [...parameters].flatMap(([name, schema]) => {
    if (schema?.type !== 'string' || schema.hidden || !looksSecret(name)) return []
    const flag = version.format === 'hot' ? 'hidden' : 'NoEcho'
    return [{ place: schema.locate([]), message: `this looks like a secret, and would be shown; add "${flag}: true"` }]
  })

const invalidConfigs = onResources((context, name, type) => {
  if (!/^OS::Heat::(Software|Structured)Deployment(s|Group)?$/.test(type)) return undefined
  const config = childOf(childOf(context.template.resources.get(name), 'properties'), 'config')
  const target = childOf(config, 'get_resource')
  const found = typeOf(context, target)
  // Any other type may be a template, or be mapped to one, whose OS::stack_id is a config.
  const isBuiltin = /^(OS::(Heat|Nova|Neutron|Cinder)|AWS::EC2)::/.test(found)
  if (!isBuiltin || CONFIGS.includes(found.replace('OS::Heat::', ''))) return undefined
  return `its config is ${quote(target ?? null)}, whose type ${found} is not a software config`
})

const unusedHandles = onResources((context, name, type) => {
  if (!/(WaitCondition|SwiftSignal)Handle$/.test(type)) return undefined
  const { words } = context.template.version
  const isWaiter = ({ path: [section, user] }: Call): boolean =>
    section === words.resources && /(WaitCondition|SwiftSignal)$/.test(typeOf(context, String(user)))
  const readers = context.calls.filter((call) => READS_RESOURCE.includes(call.name) && subjectOf(call) === name)
  return readers.every(isWaiter) && 'no resource or output is given this handle, so nothing can signal it'
})

const retiredTypes = onResources((_context, _name, type) => {
  const advice = successorOf(type)
  return advice && `Heat has retired the type ${type}; use ${advice}`
})

const placeholders: Rule = (context) =>
  context.calls
    .filter(({ name }) => /^str_replace(_v?strict)?$/.test(name))
    .flatMap((call) => checkPlaceholders(context, call))

function checkPlaceholders(context: LintContext, { name, args, path }: Call): Problem[] {
  const { locate, version } = context.template
  const given = childOf(args, 'template')
  const params = childOf(args, 'params')
  if (!isDict(params) || version.functions.callIn(params) || params.size > MAX_KEYS) return []
  const file = childOf(given, 'get_file')
  const text = typeof file === 'string' ? context.file(file) : given
  const keys = [...params.keys()]
  return keys.flatMap((key) => {
    const longer = keys.find((other) => other !== key && other.includes(key))
    const isUnused = name === 'str_replace' && typeof text === 'string' && !text.includes(key)
    const message = isUnused
      ? `the text has no ${quote(key)} to replace`
      : longer !== undefined && `${quote(key)} is part of the key ${quote(longer)}, which is replaced first`
    return message ? [{ place: locate([...path, name, 'params', key]), message }] : []
  })
}

const tooNewFunctions: Rule = ({ template: { version, locate }, calls }) => {
  const later = VERSIONS.filter(({ key, date }) => key === version.key && date > version.date)
  const known = new Set(version.functions.names())
  const since = new Map(
    later.toReversed().flatMap(({ functions, date }) => [...functions.names()].map((name) => [name, date] as const)),
  )
  // Nearer the top of the template, a map's only key is the name of a resource, an output or a property.
  const isValue = ({ path }: Call): boolean => path.length >= (path[0] === version.words.resources ? 4 : 3)
  return calls.filter(isValue).flatMap(({ name, path }) => {
    if (known.has(name) || !since.has(name)) return []
    const message = `${name} needs ${version.key} ${since.get(name)} or later; in ${version.date} it is plain data`
    return [{ place: locate([...path, name]), message }]
  })
}

export const RULES: readonly Rule[] = [
  unusedParameters,
  exposedSecrets,
  invalidConfigs,
  unusedHandles,
  retiredTypes,
  placeholders,
  tooNewFunctions,
]
