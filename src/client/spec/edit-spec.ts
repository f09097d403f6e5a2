import type { ParameterSource, Source, SpecInput } from '../../api/spec.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { reveal } from '../../hot/value/value.ts'
import { UserError } from '../user-error.ts'
import type { LocalInput } from '../../cli/files/load.ts'
import { inlineSource } from './manifest.ts'
import type { SpecOptions } from '../../cli/options/spec-options.ts'

/** The spec that the flags ask for. All that they do not speak of stays as it is in `old`. */
export function editSpec(old: SpecInput | undefined, local: LocalInput, options: SpecOptions): SpecInput {
  const kept = options.existing ? old : undefined
  const template = local.template ? inlineSource(local.template) : kept?.template
  if (!template) throw new UserError("give --template, or --existing to keep the stack's own")
  const files = local.files.map(({ path, text }) => [path, { inline: text }] as const)
  const allFiles = { ...kept?.files, ...Object.fromEntries(files) }
  const { timeout = old?.timeout, enableRollback, disableRollback } = options
  return {
    ...old,
    cloud: cloudFor(old?.cloud, options),
    template,
    environments: unlessEmpty(mergeEnvironments(kept?.environments ?? [], local.environments.map(inlineSource))),
    files: unlessEmpty(allFiles),
    ...parametersFor(old, local, options),
    timeout,
    rollbackOnFailure: enableRollback ?? (disableRollback ? false : old?.rollbackOnFailure),
  }
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined
}

function cloudFor(
  old: SpecInput['cloud'],
  { cloudSecret = old?.secretRef.name, cloud }: SpecOptions,
): SpecInput['cloud'] {
  if (cloudSecret !== undefined) return { ...old, secretRef: { name: cloudSecret }, name: cloud ?? old?.name }
  if (cloud === undefined) return undefined
  throw new UserError('--cloud names an entry of the clouds.yaml in a Secret; name that Secret with --cloud-secret')
}

/** As in Heat they pile up, and the latest wins. One that is given again unchanged only moves to the end. */
function mergeEnvironments(old: readonly Source[], added: readonly Source[]): Source[] {
  const isRepeated = ({ path, inline: text }: Source): boolean =>
    added.some((source) => source.path === path && source.inline === text)
  return [...old.filter((source) => !isRepeated(source)), ...added]
}

/** References to other objects outlive an update without `--existing`, since no file can give them again. */
function parametersFor(
  old: SpecInput | undefined,
  local: LocalInput,
  { existing, secretParameter = [], clearParameter = [] }: SpecOptions,
): Pick<SpecInput, 'parameters' | 'parametersFrom'> {
  const known = [...Object.keys(old?.parameters ?? {}), ...(old?.parametersFrom ?? []).map(({ name }) => name)]
  const unknown = clearParameter.find((name) => !known.includes(name))
  if (unknown !== undefined)
    throw new UserError(`the spec gives no parameter "${unknown}".${didYouMean(unknown, known)}`)
  const references = secretParameter.map(parseReference)
  const duplicate = references.find(({ name }) => local.parameters.has(name))
  if (duplicate) throw new UserError(`"${duplicate.name}" is given by both --parameter and --secret-parameter`)
  const dropped = new Set([...clearParameter, ...local.parameters.keys(), ...references.map(({ name }) => name)])
  const values = [
    ...Object.entries((existing ? old?.parameters : undefined) ?? {}).filter(([name]) => !dropped.has(name)),
    ...[...local.parameters].map(([name, value]) => [name, toPlain(reveal(value))] as const),
  ]
  return {
    parameters: unlessEmpty(Object.fromEntries(values)),
    parametersFrom: unlessEmpty([
      ...(old?.parametersFrom ?? []).filter(({ name }) => !dropped.has(name)),
      ...references,
    ]),
  }
}

function parseReference(flag: string, index: number): ParameterSource {
  const [, name, secret, key] = /^([^=]+)=([a-z0-9.-]+)\/([\w.-]+)$/.exec(flag) ?? []
  if (name && secret && key) return { name, secretKeyRef: { name: secret, key } }
  // It may be the password itself, so it is not repeated.
  throw new UserError(`--secret-parameter number ${index + 1} is not of the form parameter=secret/key`)
}
