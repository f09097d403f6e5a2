import type { SourceFile } from '../hot/core/definition.ts'
import type { Limits } from '../hot/core/limits.ts'
import { TemplateError } from '../hot/core/template-error.ts'
import { type FileReference, referencedFiles } from '../hot/template/file-references.ts'
import { decodeFile } from '../hot/value/encoding.ts'
import type { Downloads } from './downloads.ts'
import type { EarlierReading } from './fetch-id.ts'
import { asDocument, asStored, type Located } from './located.ts'
import type { StackFiles } from './stack-files.ts'

const WEB_URL = /^https?:\/\//i
const MENTIONS_URL = /https?:/i

type Role = 'template' | 'environment'

export interface LinkContext {
  readonly downloads: Downloads
  /** Asked before each download. */
  readonly earlier?: () => EarlierReading | undefined
  readonly limits: Limits
  readonly signal: AbortSignal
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

async function fetchLink(
  { downloads, earlier, signal }: LinkContext,
  from: Located,
  { path, place }: FileReference,
  url: string,
): Promise<Located> {
  // A text from another origin must not be able to read with the login.
  const login = from.login?.origin === URL.parse(url)?.origin ? from.login : undefined
  const known = earlier?.()?.input.files.find((file) => file.path === path)
  if (known) return { ...asStored(known), url, login }
  const bytes = await downloads.get(`${place.file}:${place.line}:${place.column}`, url, signal, login)
  return { url, login, bytes, file: { path, text: decodeFile(bytes) } }
}

/**
 * Adds to `tree` what the roots name, at any depth: files in archives, by URL, or relative to a file that was fetched.
 * It also decodes the templates.
 */
export async function fetchLinkedFiles(
  context: LinkContext,
  roots: { readonly templates: readonly Located[]; readonly environments: readonly Located[] },
  tree: StackFiles,
): Promise<void> {
  const everything = [...roots.templates, ...roots.environments, ...tree.all]
  const mayFetch =
    !tree.archives.isEmpty || everything.some(({ url, file }) => url !== undefined || MENTIONS_URL.test(file.text))
  if (!mayFetch && tree.all.every((located) => asDocument(located) === located)) return
  const unread = new Map<Located, Role>(roots.templates.map((template) => [template, 'template']))
  for (const environment of roots.environments) unread.set(environment, 'environment')
  for (const [from, fromRole] of unread) {
    for (const link of links(from, fromRole, context.limits)) {
      const { path, role, url } = link
      const target =
        (await tree.find(path)) ?? (url === undefined ? undefined : await fetchLink(context, from, link, url))
      if (!target || unread.has(target)) continue
      const located = role === 'file' ? target : asDocument(target)
      tree.set(located)
      if (role !== 'file') unread.set(located, role)
    }
  }
}
