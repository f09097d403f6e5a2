import type { SourceFile, StackInput } from '../hot/core/definition.ts'
import type { Limits } from '../hot/core/limits.ts'
import { TemplateError } from '../hot/core/template-error.ts'
import { type FileReference, referencedFiles } from '../hot/template/file-references.ts'
import { decodeDocument, decodeFile, EncodingError } from '../hot/value/encoding.ts'
import type { Downloads } from './downloads.ts'

const WEB_URL = /^https?:\/\//i
const MENTIONS_URL = /https?:/i

export interface Located {
  readonly file: SourceFile
  readonly bytes: Uint8Array
  /** Set if it was fetched. */
  readonly url?: string
}

export function asFetched(file: SourceFile, url: string | undefined): Located {
  return { url, file, bytes: Buffer.from(file.text) }
}

type Role = 'template' | 'environment'

/** The file as it reads when it is parsed. One that is not text stays as it is, for validation to refuse if it is used. */
export function asDocument(located: Located): Located {
  try {
    const text = decodeDocument(located.bytes)
    return text === located.file.text ? located : { ...located, file: { ...located.file, text } }
  } catch (error) {
    if (error instanceof EncodingError) return located
    throw error
  }
}

function references(file: SourceFile, role: Role, limits: Limits): FileReference[] {
  try {
    return referencedFiles(file, role, limits)
  } catch (error) {
    // Validation reports it, with the file's other problems.
    if (error instanceof TemplateError) return []
    throw error
  }
}

/** What a file names, each with the URL that it can be fetched from, if it has one. */
function links({ file, url }: Located, role: Role, limits: Limits): (FileReference & { url?: string })[] {
  const inTree = references(file, role, limits)
  const onWeb = url === undefined || url === file.path ? inTree : references({ ...file, path: url }, role, limits)
  const urls = new Map(onWeb.filter(({ path }) => WEB_URL.test(path)).map(({ place, path }) => [place.path, path]))
  return inTree.map((reference) => ({ ...reference, url: urls.get(reference.place.path) }))
}

/** Adds to `tree` the files that are named by URL, or relative to a file that was fetched, and decodes its templates. */
export async function fetchLinkedFiles(
  {
    downloads,
    stored,
    limits,
    signal,
  }: { downloads: Downloads; stored?: () => StackInput | undefined; limits: Limits; signal: AbortSignal },
  template: Located,
  environments: readonly Located[],
  tree: Map<string, Located>,
): Promise<void> {
  const everything = [template, ...environments, ...tree.values()]
  const mayFetch = everything.some(({ url, file }) => url !== undefined || MENTIONS_URL.test(file.text))
  if (!mayFetch && tree.values().every((located) => asDocument(located) === located)) return
  const unread = new Map<Located, Role>([[template, 'template']])
  for (const environment of environments) unread.set(environment, 'environment')
  for (const [from, fromRole] of unread) {
    for (const { path, role, url, place } of links(from, fromRole, limits)) {
      const missing = !tree.has(path) && url !== undefined
      const known = missing ? stored?.()?.files.find((file) => file.path === path) : undefined
      if (known) tree.set(path, asFetched(known, url))
      else if (missing) {
        const field = `${place.file}:${place.line}:${place.column}`
        const bytes = await downloads.get(field, url, signal)
        tree.set(path, { url, bytes, file: { path, text: decodeFile(bytes) } })
      }
      const target = tree.get(path)
      if (!target || role === 'file' || unread.has(target)) continue
      const document = asDocument(target)
      tree.set(path, document)
      unread.set(document, role)
    }
  }
}
