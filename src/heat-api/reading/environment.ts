import type { StackInput } from '../../hot/core/definition.ts'
import { Diagnostics } from '../../hot/core/diagnostics.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { parameterTypes } from '../../hot/bind/load.ts'
import { mergeEnvironments } from '../../hot/template/environment.ts'
import { TemplateFiles } from '../../hot/template/files.ts'
import type { ParameterValues } from '../../hot/template/parameters.ts'
import { type Dict, isDict, reveal, type Value } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'

export function dictAt(dict: Dict, key: string): Dict {
  return [dict.get(key)].find(isDict) ?? new Map()
}

function valuesOf(values: ParameterValues): Dict {
  return new Map([...values].map(([name, { value }]) => [name, reveal(value)]))
}

/** A stack's environments as the one that they amount to. Throws TemplateError. */
export function mergedEnvironment(input: Omit<StackInput, 'parameters'>, limits: Limits): Dict {
  const files = new TemplateFiles({ ...input, parameters: new Map() }, limits)
  const typeOf = parameterTypes(files.template(input.template), files)
  const context = { limits, typeOf, diagnostics: new Diagnostics(), hasExplicitParameters: false }
  const { parameters, defaults, encrypted, eventSinks } = mergeEnvironments(input.environments, context)
  const documents = input.environments.map((file) => parseDocument(file, limits, 'yaml').value).filter(isDict)
  const registry = documents.flatMap((document) => [...dictAt(document, 'resource_registry')])
  return new Map<string, Value>([
    ['parameters', valuesOf(parameters)],
    ['parameter_defaults', valuesOf(defaults)],
    ['resource_registry', new Map<string, Value>([['resources', new Map()], ...registry])],
    ['encrypted_param_names', [...encrypted]],
    ['event_sinks', eventSinks.map(({ value }) => value)],
  ])
}
