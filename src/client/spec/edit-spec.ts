import type { ParameterSource, Source, SpecInput } from '../../api/spec.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { reveal } from '../../hot/value/value.ts'
import { UserError } from '../user-error.ts'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { inlineSource } from './manifest.ts'

/** The files and parameter values that a user gives. An update with `existing` needs no template. */
export type GivenInput = Omit<StackInput, 'template'> & { readonly template: SourceFile | undefined }

/** What a user can ask of a spec besides its input, named as in the openstack client. */
export interface SpecEdit {
  /** Keep the stack's template, environments and parameters, and add to them. */
  readonly existing?: boolean
  readonly clearParameter?: readonly string[]
  /** Each is `parameter=secret/key`. */
  readonly secretParameter?: readonly string[]
  readonly cloudSecret?: string
  /** The entry in that Secret's clouds.yaml. */
  readonly cloud?: string
  /** Empty to leave the choice to the credentials. */
  readonly region?: string
  /** With `existing`: a new text for some of the stack's environments, by their position, or null to remove one. */
  readonly environmentTexts?: ReadonlyMap<number, string | null>
  readonly enableRollback?: boolean
  readonly disableRollback?: boolean
  readonly timeout?: string
}

/** The new spec. Each field that the input and the edit do not set stays as it is in `old`. */
export function editSpec(old: SpecInput | undefined, given: GivenInput, edit: SpecEdit): SpecInput {
  const kept = edit.existing ? old : undefined
  const template = given.template ? inlineSource(given.template) : kept?.template
  if (!template) throw new UserError("give --template, or --existing to keep the stack's own")
  const files = given.files.map(({ path, text }) => [path, { inline: text }] as const)
  const allFiles = { ...kept?.files, ...Object.fromEntries(files) }
  const { timeout = old?.timeout, enableRollback, disableRollback } = edit
  return {
    ...old,
    cloud: cloudFor(old?.cloud, edit),
    template,
    environments: unlessEmpty(mergeEnvironments(keptEnvironments(kept, edit), given.environments.map(inlineSource))),
    files: unlessEmpty(allFiles),
    ...parametersFor(old, given, edit),
    timeout,
    rollbackOnFailure: enableRollback ?? (disableRollback ? false : old?.rollbackOnFailure),
  }
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined
}

function cloudFor(old: SpecInput['cloud'], edit: SpecEdit): SpecInput['cloud'] {
  const { cloudSecret = old?.secretRef.name, cloud, region } = edit
  if (cloudSecret !== undefined) {
    const name = (cloud ?? old?.name) || undefined
    return {
      ...old,
      secretRef: { name: cloudSecret },
      name,
      ...(region !== undefined && { region: region || undefined }),
    }
  }
  if (cloud === undefined) return undefined
  throw new UserError('--cloud names an entry of the clouds.yaml in a Secret; name that Secret with --cloud-secret')
}

function keptEnvironments(kept: SpecInput | undefined, { environmentTexts }: SpecEdit): Source[] {
  const sources = kept?.environments ?? []
  const edited = sources.map((source, index) => {
    const text = environmentTexts?.get(index)
    if (text === undefined) return { place: index, sources: [source] }
    const path = source.path ?? source.url ?? source.file
    // It goes after its own hidden values, which would otherwise beat any that the new text gives.
    const place = sources[index + 1]?.path === `${path}.hidden` ? index + 1.5 : index
    return { place, sources: text === null ? [] : [{ path, inline: text }] }
  })
  return edited.toSorted((a, b) => a.place - b.place).flatMap((each) => each.sources)
}

/** As in Heat, new environments are appended and the last wins. One that is given again unchanged moves to the end. */
function mergeEnvironments(old: readonly Source[], added: readonly Source[]): Source[] {
  const isRepeated = ({ path, inline: text }: Source): boolean =>
    added.some((source) => source.path === path && source.inline === text)
  return [...old.filter((source) => !isRepeated(source)), ...added]
}

/** `parametersFrom` is kept even without `existing`, because no file can give those references again. */
function parametersFor(
  old: SpecInput | undefined,
  given: GivenInput,
  { existing, secretParameter = [], clearParameter = [] }: SpecEdit,
): Pick<SpecInput, 'parameters' | 'parametersFrom'> {
  const known = [...Object.keys(old?.parameters ?? {}), ...(old?.parametersFrom ?? []).map(({ name }) => name)]
  const unknown = clearParameter.find((name) => !known.includes(name))
  if (unknown !== undefined)
    throw new UserError(`the spec gives no parameter "${unknown}".${didYouMean(unknown, known)}`)
  const references = secretParameter.map(parseReference)
  const duplicate = references.find(({ name }) => given.parameters.has(name))
  if (duplicate) throw new UserError(`"${duplicate.name}" is given by both --parameter and --secret-parameter`)
  const dropped = new Set([...clearParameter, ...given.parameters.keys(), ...references.map(({ name }) => name)])
  const values = [
    ...Object.entries((existing ? old?.parameters : undefined) ?? {}).filter(([name]) => !dropped.has(name)),
    ...[...given.parameters].map(([name, value]) => [name, toPlain(reveal(value))] as const),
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
  // The text may be the password itself, so the message does not quote it.
  throw new UserError(`--secret-parameter number ${index + 1} is not of the form parameter=secret/key`)
}
