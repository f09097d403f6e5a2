import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { type FileReference, referencedFiles } from '../../hot/template/file-references.ts'

/**
 * The files that the input names and lacks. The operator accepts some such input: an output is then in error, or the file
 * is for a resource that its condition leaves out.
 */
export function missingFiles({ template, environments, files }: StackInput): Problem[] {
  const byPath = new Map([template, ...files].map((file) => [file.path, file]))
  const unread = new Map<SourceFile, 'template' | 'environment'>(environments.map((file) => [file, 'environment'])).set(
    template,
    'template',
  )
  const missing: Problem[] = []
  for (const [file, role] of unread) {
    for (const { path, role: kind, place } of file.secret ? [] : referencesOf(file, role)) {
      const found = byPath.get(path)
      if (!found) missing.push({ place, message: `"${path}" is not among the stack's files` })
      else if (kind !== 'file') unread.set(found, kind)
    }
  }
  return missing
}

function referencesOf(file: SourceFile, role: 'template' | 'environment'): FileReference[] {
  try {
    return referencedFiles(file, role, DEFAULT_LIMITS)
  } catch (error) {
    // Validation has passed, so nothing uses this file.
    if (error instanceof TemplateError) return []
    throw error
  }
}
