import type { ParameterType, StackDefinition, StackIdentity, StackInput } from '../core/definition.ts'
import { mergeEnvironments, type Environment } from '../template/environment.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import { TemplateFiles } from '../template/files.ts'
import type { Limits } from '../core/limits.ts'
import type { ParameterSchema } from '../template/parameter-schema.ts'
import { bindParameters, type ParameterValue, type ParameterValues, type OnHidden } from '../template/parameters.ts'
import type { Place, Problem } from '../core/template-error.ts'
import { Registry } from '../template/registry.ts'
import { BoundStack } from './stack.ts'
import type { BuiltinTypes } from './provider-compatibility.ts'
import { didYouMean } from '../core/suggest.ts'
import type { Template } from '../template/template.ts'
import { type Term, type TermDict, UNKNOWN } from '../value/value.ts'
import { withTotalBudget } from '../core/budget.ts'
import type { CloudConstraints } from '../constraints/custom-constraints.ts'

export interface LoadOptions {
  readonly limits: Limits
  /** With `unknown`, a parameter of the root template that has no value is UNKNOWN. The default is `error`. */
  readonly missingParameters?: 'error' | 'unknown'
  /** The root template's string and number parameters that are given no value are UNKNOWN, whatever their defaults. */
  readonly openDefaults?: boolean
  /** `parameters` went through kubectl's YAML, which may have turned text into a boolean or changed a fraction. */
  readonly parametersFromManifest?: boolean
  /**
   * Takes each problem that loading can go on from, here and in `nest` and `assemble`; the broken part becomes UNKNOWN.
   * Without it they are thrown together.
   */
  readonly report?: (problem: Problem) => void
  /**
   * The registry passes over a mapping that leads to no type, and a template that stands in for a type must fit it.
   * Without this, every `OS::` and `AWS::` name counts as a type.
   */
  readonly builtin?: BuiltinTypes
  /** A parameter's `custom_constraint` that is neither local nor among these is refused. */
  readonly cloudConstraints?: CloudConstraints
  /** Called here and in `nest` and `embed`. */
  readonly onHidden?: OnHidden
}

/** Reads a stack's template and environments, and binds its parameters. Throws TemplateError. */
export function loadStack(input: StackInput, identity: StackIdentity, options: LoadOptions): StackDefinition {
  return withTotalBudget(options.limits, () => bindRoot(input, identity, options))
}

function bindRoot(input: StackInput, identity: StackIdentity, options: LoadOptions): StackDefinition {
  const { limits, report, builtin, cloudConstraints, onHidden } = options
  const diagnostics = new Diagnostics(report)
  const files = new TemplateFiles(input, limits)
  const template = files.template(input.template)
  diagnostics.addAll(template.problems)

  const environment = mergeEnvironments(input.environments, {
    limits,
    diagnostics,
    typeOf: parameterTypes(template, files),
    hasExplicitParameters: input.parameters.keys().some((name) => !input.referenced?.has(name)),
    declared: input.referenced && [...template.parameters.keys()],
  })
  if (options.parametersFromManifest) checkManifestValues(input.parameters, template, diagnostics)
  const sources = {
    values: givenValues(input.parameters, environment, template, diagnostics),
    defaults: environment.defaults,
    nested: false,
    openDefaults: options.openDefaults,
    hidden: environment.encrypted,
    onHidden,
    onMissing(name: string, schema: ParameterSchema): void {
      if (options.missingParameters !== 'unknown')
        diagnostics.add(schema.locate([]), `parameter "${name}" needs a value`)
    },
  }
  const parameters = bindParameters(template.parameters, sources, options, diagnostics)
  const isBuiltin = (type: string): boolean => (builtin ? builtin(type) !== undefined : /^(OS|AWS)::/.test(type))
  const registry = new Registry(environment.types, environment.resources, isBuiltin)
  const defaults = options.missingParameters === 'unknown' ? withBlanksOpen(environment.defaults) : environment.defaults
  const defaultValues = new Map<string, Term>([...defaults].map(([name, { value }]) => [name, value]))
  const context = {
    sources: { files: files.all(), environments: input.environments, defaults: defaultValues },
    files,
    environment: { ...environment, defaults },
    limits,
    builtin,
    cloudConstraints,
    onHidden,
    diagnostics: report && diagnostics,
  }
  return new BoundStack(context, { template, parameters, identity, registry }, diagnostics)
}

/** A name without a value under `parameter_defaults` is a blank that the user has yet to fill in for nested templates. */
function withBlanksOpen(defaults: ParameterValues): ParameterValues {
  return new Map([...defaults].map(([name, given]) => [name, { ...given, value: given.value ?? UNKNOWN }]))
}

/** The other files are parsed only if an environment sets a parameter that the root template lacks. */
export function parameterTypes(root: Template, files: TemplateFiles): (name: string) => ParameterType | undefined {
  let others: Template['parameters'] | undefined
  return (name) => {
    if (root.parameters.has(name)) return root.parameters.get(name)?.type
    others ??= new Map(files.allTemplates().flatMap(({ parameters }) => [...parameters]))
    return others.get(name)?.type
  }
}

function givenValues(
  explicit: TermDict,
  environment: Environment,
  template: Template,
  diagnostics: Diagnostics,
): ParameterValues {
  const values = new Map<string, ParameterValue>(environment.parameters)
  for (const [name, value] of explicit) {
    const locate = (): Place => template.locate([template.version.words.parameters, name])
    if (value !== null || !values.has(name)) values.set(name, { value, locate })
  }
  for (const [name, { locate }] of values) {
    if (template.parameters.has(name)) continue
    diagnostics.add(locate(), `the template has no parameter "${name}".${didYouMean(name, template.parameters.keys())}`)
  }
  return values
}

function checkManifestValues(values: TermDict, template: Template, diagnostics: Diagnostics): void {
  for (const [name, value] of values) {
    const schema = template.parameters.get(name)
    if (schema?.type !== 'string' || (typeof value !== 'boolean' && typeof value !== 'number')) continue
    const kind = typeof value === 'boolean' ? 'a boolean' : 'a fraction'
    diagnostics.add(
      schema.locate([]),
      `parameter "${name}" is a string, but spec.parameters gives it ${kind}; quote the value`,
    )
  }
}
