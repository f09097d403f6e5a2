import { specSchema } from '../../api/spec.ts'
import type { Connection } from '../../engine/model/desired-state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { resolvePath } from '../../hot/template/file-references.ts'
import { readTemplate } from '../../hot/template/template.ts'
import { dumps } from '../../hot/value/json.ts'
import { type Dict, isDict, type Value } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { badRequest, invalidStack } from '../protocol/errors.ts'
import type { WorkerContext } from '../reading/context.ts'
import { dictAt, mergedEnvironment } from '../reading/environment.ts'
import { checkTextSize, type InputText, type RequestInput } from '../stacks/input-secrets.ts'
import { readContainerFiles } from './files-container.ts'
import type { RequestBody } from './request-body.ts'

const MOST_FILES = 4096

export interface InputSources {
  readonly context: WorkerContext
  readonly namespace: string
  readonly body: RequestBody
  /** For a PATCH, what the stack has. */
  readonly existing?: StackInput
  readonly connect: () => Promise<Connection<Cloud>>
  readonly signal: AbortSignal
}

/** The same input, as it is stored and as the engine takes it. */
export interface ReadInput {
  readonly stored: RequestInput
  readonly input: StackInput
}

/** Maps are merged at every depth, and a null leaves what was there. */
function merged(old: Dict, added: Dict): Dict {
  const result = new Map(old)
  for (const [key, value] of added) {
    const before = old.get(key)
    if (value !== null) result.set(key, isDict(before) && isDict(value) ? merged(before, value) : value)
  }
  return result
}

/** As in Heat, `environment` is the client's own merge of `environment_files`, and counts only without them. */
function givenEnvironment(
  { environment, environment_files: names, parameters = new Map() }: RequestBody,
  limits: Limits,
): Dict {
  const file = { path: 'environment', text: names?.length ? '' : (environment ?? '') }
  const document = parseDocument(file, limits, 'yaml').value ?? new Map<string, Value>()
  if (!isDict(document)) throw badRequest('The environment must be a map.')
  const own = document.get('parameters') ?? new Map()
  return new Map(document).set('parameters', isDict(own) ? new Map([...own, ...parameters]) : own)
}

/** A PATCH keeps each parameter that the template still has, unless it gives another value or clears it. */
function patchedEnvironment(
  existing: StackInput,
  given: Dict,
  template: InputText,
  { body, context }: InputSources,
): Dict {
  const { limits } = context.flags
  const old = mergedEnvironment(existing, limits)
  const declared = readTemplate({ path: 'template', ...template }, limits).parameters
  const kept = [...dictAt(old, 'parameters')].filter(
    ([name]) => declared.has(name) && !body.clear_parameters?.includes(name),
  )
  return new Map(merged(old, given)).set('parameters', new Map([...kept, ...dictAt(given, 'parameters')]))
}

async function filesInContainer({ body, context, connect, signal }: InputSources): Promise<[string, string][]> {
  const { files_container: container } = body
  if (container === undefined) return []
  const swift = (await connect()).cloud.api('object-store', { signal, forceSignal: signal })
  return readContainerFiles(swift, container, context.flags.maxBodyBytes)
}

async function templateOf({ body, existing, context, namespace, signal }: InputSources): Promise<InputText> {
  const { template: text, template_url: url } = body
  if (text !== undefined) return { text }
  if (url !== undefined) {
    // The stored path is shown in the spec, and a URL's query may be a token.
    return { text: await context.download(namespace, url, signal), path: url.replace(/[?#].*/s, '') }
  }
  if (!existing) throw badRequest('No template specified')
  const { path, text: stored } = existing.template
  return { text: stored, path: URL.canParse(path) ? path : undefined }
}

/** Gathers a request's template, environments and files, with all that they name by URL. Throws what the reading does. */
export async function readRequestInput(sources: InputSources): Promise<ReadInput> {
  const { body, existing, context, namespace, signal } = sources
  const template = await templateOf(sources)
  const given = [...(body.files ?? [])].map(([path, file]): [string, string] => [
    path,
    typeof file === 'string' ? file : dumps(file),
  ])
  const kept = existing?.files.map(({ path, text }): [string, string] => [path, text]) ?? []
  const files = new Map(
    [...kept, ...given, ...(await filesInContainer(sources))].map(([path, text]) => [resolvePath('', path), text]),
  )
  const first = givenEnvironment(body, context.flags.limits)
  const others = (body.environment_files ?? []).map((path): InputText => {
    const text = files.get(resolvePath('', path))
    if (text === undefined) throw invalidStack(`environment_files names "${path}", which is not among the files.`)
    return { path, text }
  })
  const environments = [
    { text: dumps(existing ? patchedEnvironment(existing, first, template, sources) : first) },
    ...others,
  ]

  const inline = ({ text, path }: InputText): object => ({ inline: text, path })
  const spec = specSchema.parse({
    template: inline({
      path: files.has('template') ? undefined : 'template',
      ...(template.path ? template : { text: template.text }),
    }),
    environments: environments.map((each, index) => inline(index === 0 ? { ...each, path: 'environment' } : each)),
    files: Object.fromEntries([...files].map(([path, text]) => [path, { inline: text }])),
  })
  const input = await context.readInput(namespace, spec, signal)
  const stored = { template, environments, files: new Map(input.files.map(({ path, text }) => [path, text])) }
  if (stored.files.size > MOST_FILES) throw invalidStack(`A stack may have up to ${MOST_FILES} files.`)
  for (const { path, text } of [input.template, ...input.environments, ...input.files]) checkTextSize(`"${path}"`, text)
  return { stored, input }
}
