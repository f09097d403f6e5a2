import type { Spec } from '../../../api/spec.ts'
import { findHiddenNames } from '../../../client/spec/hidden-names.ts'
import { contentsOf, dictIn } from '../../../client/text/documents.ts'
import { checkConstraint } from '../../../hot/constraints/constraints.ts'
import { ConversionError, toParameterType } from '../../../hot/constraints/convert.ts'
import type { ParameterDetails, ParameterGroup, SourceFile, StackInput } from '../../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../../hot/core/limits.ts'
import type { ParameterSchema } from '../../../hot/template/parameter-schema.ts'
import { readTemplate } from '../../../hot/template/template.ts'
import { dumps } from '../../../hot/value/json.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { str } from '../../../hot/value/python.ts'
import { conceal, hasSecret, isKnown, isList, MASK, reveal, type Value } from '../../../hot/value/value.ts'
import { constraintText } from '../../terminal/resource-type.ts'

export interface ParameterField extends ParameterDetails {
  readonly name: string
  readonly immutable: boolean
  readonly choices?: readonly string[]
  readonly constraints: readonly string[]
  /** The value that the stack's spec gives. A hidden one is never sent. */
  readonly current?: string
  /** What applies while the field is empty, masked, and where that comes from. Without it, a value is required. */
  readonly fallback?: { readonly text: string; readonly from: string }
  readonly error?: string
}

export interface ParameterForm {
  readonly groups: readonly ParameterGroup[]
  readonly fields: readonly ParameterField[]
  /** Values that the spec or the draft gives, and that the template has no parameter for. */
  readonly undeclared: readonly string[]
}

/** As a person would type it. */
function typed({ type }: ParameterSchema, value: Value): string {
  if (typeof value === 'string') return value
  return type === 'comma_delimited_list' && isList(value) ? value.map(str).join(',') : dumps(value)
}

function errorIn({ type, constraints }: ParameterSchema, given: Value, hidden: boolean): string | undefined {
  try {
    const value = toParameterType(type, given)
    const term = hidden ? conceal(value) : value
    return constraints
      .map((each) => checkConstraint(each, term, type, DEFAULT_LIMITS))
      .find((error) => error !== undefined)
  } catch (error) {
    if (error instanceof ConversionError) return error.message
    throw error
  }
}

/** The last environment wins, and `parameters` beats `parameter_defaults`. */
function environmentValues(environments: readonly SourceFile[]): Map<string, { file: SourceFile; value: Value }> {
  const parsed = environments.map((file) => ({ file, contents: contentsOf(file) }))
  return new Map(
    ['parameter_defaults', 'parameters'].flatMap((section) =>
      parsed.flatMap(({ file, contents }) =>
        [...dictIn(contents.get(section))].flatMap(([name, value]) =>
          value === null ? [] : [[name, { file, value }] as const],
        ),
      ),
    ),
  )
}

/** `old` is the spec that is being changed. Throws TemplateError if the template cannot be parsed. */
export function parameterForm(input: StackInput, old: Spec | undefined): ParameterForm {
  const { parameters, parameterGroups: groups } = readTemplate(input.template, DEFAULT_LIMITS)
  const hiddenNames = findHiddenNames(input).parameters
  const inEnvironments = environmentValues(input.environments)
  const inSpec = new Map(Object.entries(old?.parameters ?? {}))

  const fieldOf = (name: string, schema: ParameterSchema): ParameterField => {
    const { type, label, description, immutable, constraints } = schema
    const reference = old?.parametersFrom?.find((source) => source.name === name)
    const hidden = hiddenNames.has(name) || reference?.secretKeyRef !== undefined
    const shown = (value: Value, isSecret = false): string => (hidden || isSecret ? MASK : typed(schema, value))
    const given = input.parameters.get(name)
    const environment = inEnvironments.get(name)
    const isKept = reference !== undefined || (hidden && inSpec.has(name))
    const fallbacks = [
      isKept && { text: MASK, from: 'the value that the stack has' },
      environment && {
        text: shown(environment.value, environment.file.secret),
        from: `the value in ${environment.file.path}`,
      },
      schema.default !== null && { text: shown(schema.default, input.template.secret), from: 'the default' },
    ]
    const allowed = constraints.find((each) => each.kind === 'allowed_values')
    const choices =
      hidden || type === 'comma_delimited_list' ? undefined : allowed?.values.map((value) => typed(schema, value))
    return {
      name,
      type,
      label,
      description,
      hidden,
      immutable,
      choices,
      constraints: constraints
        .filter((each) => each !== allowed || !choices)
        .map((each) => each.description ?? constraintText(each)),
      current: hidden || !inSpec.has(name) ? undefined : typed(schema, fromPlain(inSpec.get(name))),
      fallback: fallbacks.find((each) => typeof each === 'object'),
      error:
        given === undefined || !isKnown(given) ? undefined : errorIn(schema, reveal(given), hidden || hasSecret(given)),
    }
  }
  return {
    groups,
    fields: [...parameters].flatMap(([name, schema]) => (schema ? fieldOf(name, schema) : [])),
    undeclared: [...input.parameters.keys()].filter((name) => !parameters.has(name)),
  }
}
