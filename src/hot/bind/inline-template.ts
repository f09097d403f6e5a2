import type { Embedding, ResourceDefinition, SourceFile } from '../core/definition.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import type { TemplateFiles } from '../template/files.ts'
import { bindParameters, type BoundParameters, type ParameterValue } from '../template/parameters.ts'
import { type Place, TemplateError } from '../core/template-error.ts'
import type { BindContext } from './bind-context.ts'
import { didYouMean } from '../core/suggest.ts'
import type { Template } from '../template/template.ts'

/** `origins` are the template that names it, and then that template's ancestors. */
export function embeddedFile(
  files: TemplateFiles,
  resource: ResourceDefinition,
  { template, from }: Embedding,
  origins: readonly string[],
): SourceFile {
  const [origin = ''] = origins
  if ('text' in template)
    return files.fileWithText(template.text, template.secret, `${origin}#${encodeURIComponent(resource.name)}`)
  const file = files.find(template.path, origins)
  if (file) return file
  const advice = 'Only a URL that is written out in the template is fetched; list any other under spec.files.'
  const message = `${files.describeMissing(template.path, origin)} ${advice}`
  throw TemplateError.at(resource.properties.locate([from.template]), message)
}

/** Unlike a provider's properties, these are read as a root stack's parameters are. */
export function embeddedParameters(
  context: BindContext,
  template: Template,
  resource: ResourceDefinition,
  { parameters, from }: Embedding,
  diagnostics: Diagnostics,
): BoundParameters {
  const values = new Map<string, ParameterValue>()
  for (const [name, value] of parameters) {
    const locate = (): Place => resource.properties.locate([from.parameters, name])
    if (template.parameters.has(name)) values.set(name, { value, locate })
    else
      diagnostics.add(
        locate(),
        `${template.path} has no parameter "${name}".${didYouMean(name, template.parameters.keys())}`,
      )
  }
  const onMissing = (name: string): void =>
    diagnostics.add(
      resource.properties.locate([from.parameters]),
      `the parameter "${name}" of ${template.path} needs a value`,
    )
  const sources = {
    values,
    defaults: context.environment.defaults,
    nested: true,
    hidden: new Set<string>(),
    onMissing,
    onHidden: context.onHidden,
  }
  return bindParameters(template.parameters, sources, context, diagnostics)
}
