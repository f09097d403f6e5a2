import { staticGraphFrom, type Validated } from '../../engine/index.ts'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { referencedFiles, resolvePath } from '../../hot/template/file-references.ts'
import { readTemplate } from '../../hot/template/template.ts'
import { depthOf } from '../../client/paths.ts'
import { RULES } from './rules.ts'
import { callsIn } from './lint-context.ts'
import { textWarnings } from './text-checks.ts'

const MAX_NESTING = 3

/** Warns of what is valid but probably a mistake. It takes invalid input too, since a warning may explain the error. */
export function lint(input: StackInput): Problem[] {
  const files = new Map(input.files.map((file) => [file.path, file]))
  const templates = new Set([input.template])
  const follow = (file: SourceFile, role: 'template' | 'environment'): void => {
    for (const reference of ignoringTemplateErrors(() => referencedFiles(file, role, DEFAULT_LIMITS))) {
      const nested =
        reference.role === 'template' && reference.path !== input.template.path && files.get(reference.path)
      if (nested) templates.add(nested)
    }
  }
  for (const environment of input.environments) follow(environment, 'environment')
  for (const template of templates) follow(template, 'template')
  const inOrder = (warnings: Problem[]): Problem[] =>
    warnings.toSorted((a, b) => (a.place?.line ?? 0) - (b.place?.line ?? 0))
  return [
    ...[...templates].flatMap((file) =>
      inOrder([...textWarnings(file), ...ignoringTemplateErrors(() => applyRules(file, files))]),
    ),
    ...input.environments.flatMap(textWarnings),
  ]
}

/** A file that cannot be parsed gives no warnings, since validation reports it. */
function ignoringTemplateErrors<T>(read: () => T[]): T[] {
  try {
    return read()
  } catch (error) {
    if (error instanceof TemplateError) return []
    throw error
  }
}

function applyRules(source: SourceFile, files: ReadonlyMap<string, SourceFile>): Problem[] {
  const template = readTemplate(source, DEFAULT_LIMITS)
  const { words } = template.version
  const sections = ['resources', 'outputs', 'conditions'] as const
  const calls = sections.flatMap((section) => callsIn(template[section], [words[section]]))
  const file = (name: string): string | undefined => files.get(resolvePath(source.path, name))?.text
  return RULES.flatMap((rule) => rule({ template, calls, file }))
}

export function deepNesting(validated: Validated): Problem[] {
  const deep = staticGraphFrom(validated).resources.filter(
    ({ nested, path }) => nested && depthOf(path) === MAX_NESTING,
  )
  const places = new Map(deep.toReversed().map((each) => [`${each.place.file} ${each.place.path}`, each]))
  return [...places.values()].map(({ path, place }) => {
    return { place, message: `${path} nests stacks more than ${MAX_NESTING} levels deep, which is hard to follow` }
  })
}
