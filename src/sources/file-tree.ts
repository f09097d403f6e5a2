import { createHash } from 'node:crypto'
import type { SourceFile, StackInput } from '../hot/core/definition.ts'
import type { Limits } from '../hot/core/limits.ts'
import { resolvePath } from '../hot/template/file-references.ts'
import { decodeDocument, decodeFile } from '../hot/value/encoding.ts'
import type { Source, Spec } from '../api/spec.ts'
import { SourceError } from './source-error.ts'
import type { Downloads } from './downloads.ts'
import { asDocument, asFetched, fetchLinkedFiles, type Located } from './linked-files.ts'
import type { ObjectReader } from './object-reader.ts'
import { type Decode, decodeSource, originOf } from './decode.ts'

export interface TreeContext {
  readonly reader: ObjectReader
  readonly downloads: Downloads
  /** Asked before each download: an earlier reading, whose texts stand for what the URLs serve now. */
  readonly stored?: () => StackInput | undefined
  readonly limits: Limits
  readonly signal: AbortSignal
}

function normalise(path: string): string {
  return resolvePath('', path)
}

function readBytes({ reader, downloads, signal }: TreeContext, field: string, source: Source): Promise<Uint8Array> {
  if (source.configMapKeyRef) return reader.key(field, 'ConfigMap', source.configMapKeyRef)
  if (source.secretKeyRef) return reader.key(field, 'Secret', source.secretKeyRef)
  if (source.url !== undefined) return downloads.get(field, source.url, signal)
  return Promise.resolve(Buffer.from(source.inline ?? ''))
}

async function readSource(
  context: TreeContext,
  field: string,
  source: Source,
  path: string,
  decode: Decode,
  among: (input: StackInput) => readonly (SourceFile | undefined)[],
): Promise<Located> {
  const stored = source.url === undefined ? undefined : context.stored?.()
  const known = stored && among(stored).find((file) => file?.path === path)
  if (known) return asFetched(known, source.url)
  const bytes = await readBytes(context, field, source)
  const { url, secretKeyRef, sha256 } = source
  const actual = sha256 && createHash('sha256').update(bytes).digest('hex')
  if (actual !== sha256?.toLowerCase()) {
    if (url !== undefined) context.downloads.forget(url)
    // The digest of a short secret gives the secret away.
    const problem = `the content's sha256 is ${secretKeyRef ? '' : `${actual}, `}not ${sha256}`
    throw SourceError.notReady(field, problem, { poll: url !== undefined })
  }
  const text = decodeSource(field, originOf(source), decode, bytes)
  return { url, bytes, file: { path, text, ...(secretKeyRef && { secret: true }) } }
}

/** Of two files with one path the later wins, and `files` comes after `filesFrom`. */
async function readFiles(context: TreeContext, spec: Spec): Promise<Map<string, Located>> {
  const tree = new Map<string, Located>()
  for (const [index, { configMapRef, secretRef, prefix = '' }] of (spec.filesFrom ?? []).entries()) {
    const field = `spec.filesFrom[${index}]`
    const name = (secretRef ?? configMapRef)?.name ?? ''
    for (const [key, bytes] of await context.reader.all(field, secretRef ? 'Secret' : 'ConfigMap', name)) {
      const path = normalise(prefix ? `${prefix.replace(/\/$/, '')}/${key}` : key)
      tree.set(path, { bytes, file: { path, text: decodeFile(bytes), ...(secretRef && { secret: true }) } })
    }
  }
  for (const [key, source] of Object.entries(spec.files ?? {})) {
    const field = `spec.files[${key}]`
    const path = normalise(key)
    if (source.path !== undefined && normalise(source.path) !== path) {
      throw SourceError.invalid(field, `a file's place is its key, so leave out path "${source.path}"`)
    }
    tree.set(path, await readSource(context, field, source, path, decodeFile, ({ files }) => files))
  }
  return tree
}

/** The template, the environments and every file that they can name. */
export async function readFileTree(context: TreeContext, spec: Spec): Promise<Omit<StackInput, 'parameters'>> {
  const tree = await readFiles(context, spec)
  const readRoot = async (field: string, source: Source, fallback: string, index?: number): Promise<Located> => {
    const given = source.path ?? source.url
    const path = given ?? (source.configMapKeyRef ?? source.secretKeyRef)?.key ?? fallback
    const root = await readSource(context, field, source, normalise(path), decodeDocument, (input) => [
      index === undefined ? input.template : input.environments[index],
    ])
    const samePath = tree.get(root.file.path)
    const isSame = samePath !== undefined && Buffer.compare(samePath.bytes, root.bytes) === 0
    if (isSame) tree.set(root.file.path, asDocument(samePath))
    // A name that we made up must not hide one of the user's files.
    const hides = given === undefined && samePath !== undefined && !isSame
    return hides ? { ...root, file: { ...root.file, path: field } } : root
  }
  const template = await readRoot('spec.template', spec.template, 'template.yaml')
  const environments: Located[] = []
  for (const [index, source] of (spec.environments ?? []).entries()) {
    environments.push(await readRoot(`spec.environments[${index}]`, source, `environment-${index}.yaml`, index))
  }
  await fetchLinkedFiles(context, template, environments, tree)
  const files = (all: Iterable<Located>): SourceFile[] => [...all].map(({ file }) => file)
  return { template: template.file, environments: files(environments), files: files(tree.values()) }
}
