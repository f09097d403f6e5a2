import type { StackInput } from '../../hot/core/definition.ts'
import { TemplateFiles } from '../../hot/template/files.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import type { ParameterSchema } from '../../hot/template/parameter-schema.ts'
import { str } from '../../hot/value/python.ts'
import type { Template } from '../../hot/template/template.ts'
import { isList } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { childOf } from '../../hot/yaml/source-map.ts'

/** Which names are hidden, for each section of an environment. `parameters` also applies to `spec.parameters`. */
export interface HiddenNames {
  readonly parameters: ReadonlySet<string>
  readonly parameter_defaults: ReadonlySet<string>
  readonly root: ReadonlyMap<string, ParameterSchema | undefined>
}

/** A parameter whose declaration is invalid counts as hidden, since it may have been meant to be. */
function hiddenIn({ parameters }: Template): string[] {
  return [...parameters].filter(([, schema]) => schema?.hidden ?? true).map(([name]) => name)
}

/** Throws TemplateError if the template or an environment cannot be parsed. */
export function findHiddenNames(files: Omit<StackInput, 'parameters'>): HiddenNames {
  const templates = new TemplateFiles({ ...files, parameters: new Map() }, DEFAULT_LIMITS)
  const root = templates.template(files.template)
  const encrypted = files.environments.flatMap((file) => {
    const names = childOf(parseDocument(file, DEFAULT_LIMITS, 'yaml').value, 'encrypted_param_names')
    return isList(names) ? names.map(str) : []
  })
  const parameters = new Set([...hiddenIn(root), ...encrypted])
  const nested = files.environments.length > 0 ? templates.allTemplates().flatMap(hiddenIn) : []
  return { parameters, parameter_defaults: new Set([...parameters, ...nested]), root: root.parameters }
}
