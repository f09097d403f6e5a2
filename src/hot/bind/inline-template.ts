import type { Embedding, ResourceDefinition, SourceFile } from '../core/definition.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import type { TemplateFiles } from '../template/files.ts'
import { bindParameters, type BoundParameters, type Given } from '../template/parameters.ts'
import { type Place, TemplateError } from '../core/template-error.ts'
import type { Tree } from './bind-context.ts'
import { didYouMean } from '../core/suggest.ts'
import type { Template } from '../template/template.ts'

/** `origins` are the template that names it, and then that template's ancestors. */
export function embeddedFile(
  library: TemplateFiles,
  resource: ResourceDefinition,
  { template, from }: Embedding,
  origins: readonly string[],
): SourceFile {
  const [origin = ''] = origins
  if ('text' in template)
    return library.holding(template.text, template.secret, `${origin}#${encodeURIComponent(resource.name)}`)
  const file = library.find(template.path, origins)
  if (file) return file
  const advice = 'Only a URL that is written out in the template is fetched; list any other under spec.files.'
  const message = `${library.describeMissing(template.path, origin)} ${advice}`
  throw TemplateError.at(resource.properties.locate([from.template]), message)
}

/** Unlike a provider's properties, these are read as a root stack's parameters are. */
export function embeddedParameters(
  tree: Tree,
  template: Template,
  resource: ResourceDefinition,
  { parameters, from }: Embedding,
  findings: Diagnostics,
): BoundParameters {
  const values = new Map<string, Given>()
  for (const [name, value] of parameters) {
    const locate = (): Place => resource.properties.locate([from.parameters, name])
    if (template.parameters.has(name)) values.set(name, { value, locate })
    else
      findings.add(
        locate(),
        `${template.path} has no parameter "${name}".${didYouMean(name, template.parameters.keys())}`,
      )
  }
  const onMissing = (name: string): void =>
    findings.add(
      resource.properties.locate([from.parameters]),
      `the parameter "${name}" of ${template.path} needs a value`,
    )
  const sources = {
    values,
    defaults: tree.environment.defaults,
    nested: true,
    hidden: new Set<string>(),
    onMissing,
    onHidden: tree.onHidden,
  }
  return bindParameters(template.parameters, sources, tree, findings)
}
