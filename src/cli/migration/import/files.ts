import type { SourceFile } from '../../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../../hot/core/limits.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { type FileReference, referencedFiles, resolvePath } from '../../../hot/template/file-references.ts'
import type { Dict } from '../../../hot/value/value.ts'
import { readBundle } from '../../files/follow-references.ts'
import { isWebUrl } from '../../files/read.ts'
import { contentsOf, documentFile } from '../../../client/text/documents.ts'

type Role = FileReference['role']

const ENVIRONMENT_SECTIONS = ['parameters', 'parameter_defaults', 'resource_registry', 'parameter_merge_strategies']
const VERSIONS = ['heat_template_version', 'HeatTemplateFormatVersion', 'AWSTemplateFormatVersion']

function roleOf(contents: Dict): Role {
  if (VERSIONS.some((key) => contents.has(key))) return 'template'
  return ENVIRONMENT_SECTIONS.some((key) => contents.has(key)) ? 'environment' : 'file'
}

/** Validation reports a broken template, if it is used. */
function referencesIn(file: SourceFile, role: Role): FileReference[] {
  try {
    return role === 'file' ? [] : referencedFiles(file, role, DEFAULT_LIMITS)
  } catch (error) {
    if (error instanceof TemplateError) return []
    throw error
  }
}

/**
 * Heat looks a file up by the exact text of the reference, but the operator resolves it relative to the referring file, so
 * each file gets the path where the operator will look. Heat's copies of the environment files are left out, because they
 * may have hidden values.
 */
export function placeFiles(stored: Dict, template: SourceFile, environment: SourceFile): SourceFile[] {
  const texts = new Map([...stored].flatMap(([key, text]) => (typeof text === 'string' ? [[key, text] as const] : [])))
  const placed = new Map<string, SourceFile>()
  const taken = new Set<string>()

  const follow = (file: SourceFile, role: Role, within: readonly string[]): void => {
    for (const reference of referencesIn(file, role)) {
      const key = texts.keys().find((each) => resolvePath(file.path, each) === reference.path) ?? reference.path
      if (!within.includes(key)) place(key, reference.path, reference.role, within)
    }
  }
  const place = (key: string, path: string, role: Role, within: readonly string[]): void => {
    const text = texts.get(key)
    if (text === undefined || (placed.has(path) && role !== 'file')) return
    taken.add(key)
    const file = { path, text }
    // The client sends nested templates as one line of JSON. What `get_file` reads must stay as it is.
    const contents = role === 'template' && text.startsWith('{') ? contentsOf(file) : undefined
    placed.set(path, contents?.size ? documentFile(path, contents) : file)
    follow(file, role, [...within, key])
  }

  follow(template, 'template', [])
  follow(environment, 'environment', [])
  // A parameter can name a group member's template, so templates that no reference leads to are kept too.
  for (const [key, text] of texts) {
    const role = taken.has(key) ? undefined : roleOf(contentsOf({ path: key, text }))
    if (role === 'template') place(key, resolvePath('', key), role, [])
  }
  return [...placed.values()]
}

/** Heat fetches a `TemplateURL` itself, and does not keep it. */
export async function fetchTemplateUrls(template: SourceFile, files: readonly SourceFile[]): Promise<SourceFile[]> {
  const all = new Map(files.map((file) => [file.path, file]))
  const references = [template, ...files].flatMap((file) => referencesIn(file, roleOf(contentsOf(file))))
  for (const { path, role } of references) {
    if (role !== 'template' || !isWebUrl(path) || all.has(path)) continue
    const { entry, files: named } = await readBundle(path, role)
    for (const file of [entry, ...named]) if (!all.has(file.path)) all.set(file.path, file)
  }
  return [...all.values()]
}
