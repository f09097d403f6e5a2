import { createHash } from 'node:crypto'
import type { Source, Spec } from '../api/spec.ts'
import type { SourceFile, StackInput } from '../hot/core/definition.ts'
import { namesTemplate, resolvePath } from '../hot/template/file-references.ts'
import { decodeDocument, decodeFile } from '../hot/value/encoding.ts'
import { ArchiveChanged, ArchiveFiles, pathInFolder } from './archive-files.ts'
import { type Decode, decodeSource, originOf } from './decode.ts'
import type { ArchiveLookups, EarlierReading } from './fetch-id.ts'
import { fetchLinkedFiles, type LinkContext } from './linked-files.ts'
import { asDocument, asStored, type Located } from './located.ts'
import { loginSourceOf } from './login.ts'
import type { ObjectReader } from './object-reader.ts'
import { listNames, SourceError } from './source-error.ts'
import { StackFiles } from './stack-files.ts'

export interface TreeContext extends LinkContext {
  readonly reader: ObjectReader
  /** Is given what a later reading needs in order not to fetch the archives again. */
  readonly onArchives?: (archives: readonly ArchiveLookups[]) => void
}

type FileTree = Omit<StackInput, 'parameters'>

/** One source of a spec, and what becomes of it. */
interface Slot {
  readonly field: string
  readonly source: Source
  readonly path: string
  readonly decode: Decode
  /** Where an earlier input has it. */
  readonly among: (input: EarlierReading['input']) => readonly (SourceFile | undefined)[]
}

function normalise(path: string): string {
  return resolvePath('', path)
}

async function findOwnFile(tree: StackFiles, field: string, name: string): Promise<Located> {
  const path = normalise(name)
  const found = await tree.find(path)
  if (found) return found
  const others = listNames([...tree.archives.suggest(path), ...tree.all.map(({ file }) => file.path)])
  throw SourceError.notReady(field, `files and filesFrom have no file "${path}" (they have: ${others})`)
}

/** Its `file` is set if it is one of the stack's files, or was stored. */
async function readContent(
  { reader, downloads, earlier, signal }: TreeContext,
  tree: StackFiles,
  { field, source, path, among }: Slot,
): Promise<Omit<Located, 'file'> & { readonly file?: SourceFile }> {
  const { configMapKeyRef, secretKeyRef, file, url, inline = '' } = source
  if (configMapKeyRef) return { bytes: await reader.key(field, 'ConfigMap', configMapKeyRef) }
  if (secretKeyRef) return { bytes: await reader.key(field, 'Secret', secretKeyRef) }
  if (file !== undefined) {
    const found = await findOwnFile(tree, field, file)
    reader.count(field, found.bytes.length)
    return found
  }
  if (url === undefined) return { bytes: Buffer.from(inline) }
  const login = loginSourceOf(reader, field, source)
  const input = earlier?.()?.input
  const known = input && among(input).find((other) => other?.path === path)
  return { ...(known ? asStored(known) : { bytes: await downloads.get(field, url, signal, login) }), url, login }
}

async function readSource(context: TreeContext, tree: StackFiles, slot: Slot): Promise<Located> {
  const { field, source, path, decode } = slot
  const content = await readContent(context, tree, slot)
  const { url, sha256 } = source
  const inSecret = source.secretKeyRef !== undefined || content.file?.secret
  const secret = inSecret && !(source.asInline && source.secretKeyRef)
  const actual = sha256 && !content.isStored ? createHash('sha256').update(content.bytes).digest('hex') : undefined
  if (actual !== undefined && actual !== sha256?.toLowerCase()) {
    if (url !== undefined) context.downloads.forget(url)
    // The digest of a short secret gives the secret away.
    const problem = `the content's sha256 is ${inSecret ? '' : `${actual}, `}not ${sha256}`
    throw SourceError.notReady(field, problem, { poll: url !== undefined })
  }
  const stored = url === undefined ? undefined : content.file
  const text = stored?.text ?? decodeSource(field, originOf(source), decode, content.bytes)
  return { ...content, file: { path, text, ...(secret && { secret: true }) } }
}

async function addFolders({ reader }: TreeContext, tree: StackFiles, { filesFrom = [] }: Spec): Promise<void> {
  for (const [index, folder] of filesFrom.entries()) {
    const { configMapRef, secretRef } = folder
    const name = (secretRef ?? configMapRef)?.name
    if (name === undefined) continue
    for (const [key, bytes] of await reader.all(`spec.filesFrom[${index}]`, secretRef ? 'Secret' : 'ConfigMap', name)) {
      const file = { path: pathInFolder(folder, key), text: decodeFile(bytes), ...(secretRef && { secret: true }) }
      tree.set({ bytes, file }, index)
    }
  }
}

function fileSlot([key, source]: [string, Source]): Slot {
  const [field, path] = [`spec.files[${key}]`, normalise(key)]
  if (source.path !== undefined && normalise(source.path) !== path) {
    throw SourceError.invalid(field, `a file's place is its key, so leave out path "${source.path}"`)
  }
  return { field, source, path, decode: decodeFile, among: ({ files }) => files }
}

/** Gives the templates among the entries with `file`, which is how a spec keeps one that no text names literally. */
async function addFiles(context: TreeContext, tree: StackFiles, { files = {} }: Spec): Promise<Located[]> {
  const slots = Object.entries(files).map(fileSlot)
  const copies = new Map(slots.flatMap((slot) => (slot.source.file === undefined ? [] : [[slot.path, slot] as const])))
  for (const slot of slots) if (slot.source.file === undefined) tree.set(await readSource(context, tree, slot))
  const templates: Located[] = []
  for (const slot of copies.values()) {
    const original = normalise(slot.source.file ?? '')
    if (original !== slot.path && copies.has(original)) {
      throw SourceError.invalid(slot.field, `"${original}" is itself given by file, so name the file that it names`)
    }
    const copy = await readSource(context, tree, slot)
    const located = namesTemplate(slot.path) ? asDocument(copy) : copy
    tree.set(located)
    if (namesTemplate(slot.path)) templates.push(located)
  }
  return templates
}

/** The template, or the environment at `index`. */
async function readRoot(context: TreeContext, tree: StackFiles, source: Source, index?: number): Promise<Located> {
  const field = index === undefined ? 'spec.template' : `spec.environments[${index}]`
  const given = source.path ?? source.url ?? source.file
  const fallback = index === undefined ? 'template.yaml' : `environment-${index}.yaml`
  const path = normalise(given ?? (source.configMapKeyRef ?? source.secretKeyRef)?.key ?? fallback)
  const among: Slot['among'] = (input) => [index === undefined ? input.template : input.environments[index]]
  const root = await readSource(context, tree, { field, source, path, decode: decodeDocument, among })
  const original = source.file === undefined ? undefined : tree.peek(normalise(source.file))
  if (original) tree.replace(asDocument(original))
  const samePath = tree.peek(path)
  if (samePath && Buffer.compare(samePath.bytes, root.bytes) === 0) tree.replace(asDocument(samePath))
  return root
}

/** A path that the user did not give must not hide one of the user's files. */
function renameIfHiding(tree: StackFiles, root: Located, source: Source | undefined, field: string): SourceFile {
  const isGiven = (source?.path ?? source?.url ?? source?.file) !== undefined
  const other = isGiven ? undefined : tree.peek(root.file.path)
  return other && other.file.text !== root.file.text ? { ...root.file, path: field } : root.file
}

async function assemble(context: TreeContext, spec: Spec, archives: ArchiveFiles): Promise<FileTree> {
  const tree = new StackFiles(archives)
  try {
    await addFolders(context, tree, spec)
    const kept = await addFiles(context, tree, spec)
    const template = await readRoot(context, tree, spec.template)
    const environments: Located[] = []
    for (const [index, source] of (spec.environments ?? []).entries()) {
      environments.push(await readRoot(context, tree, source, index))
    }
    await fetchLinkedFiles(context, { templates: [template, ...kept], environments }, tree)
    return {
      template: renameIfHiding(tree, template, spec.template, 'spec.template'),
      environments: environments.map((root, index) =>
        renameIfHiding(tree, root, spec.environments?.[index], `spec.environments[${index}]`),
      ),
      files: tree.all.map(({ file }) => file),
    }
  } catch (error) {
    // An input never mixes two versions of an archive. Each archive is fetched only once, so this ends.
    if (error instanceof ArchiveChanged) return assemble(context, spec, archives)
    throw error
  }
}

/** The template, the environments and every file that they can name. */
export async function readFileTree(context: TreeContext, spec: Spec): Promise<FileTree> {
  const archives = new ArchiveFiles(context)
  try {
    await archives.open(spec.filesFrom ?? [])
    const tree = await assemble(context, spec, archives)
    context.onArchives?.(archives.lookups)
    return tree
  } finally {
    archives.close()
  }
}
