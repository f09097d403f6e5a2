import { type LoadOptions, loadStack } from '../../hot/bind/load.ts'
import type { StackDefinition, StackIdentity, StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Dict, UNKNOWN } from '../../hot/value/value.ts'
import { maskDict } from '../masking/mask-dict.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import { readState } from '../state/state.ts'
import { builtinTypes } from '../validate/validate.ts'
import { appliedInput } from './stored-input.ts'

export interface QueryOptions<C> {
  /** What templates read as `OS::stack_name`. */
  readonly name: string
  readonly documents: ReadonlyMap<string, string>
  readonly catalogue: Catalogue<C>
  readonly limits: Limits
}

/** Binds the root template without validating it again. Throws TemplateError. */
export function bindStoredInput<C>(
  input: StackInput,
  identity: StackIdentity,
  { catalogue, limits, onHidden }: Pick<QueryOptions<C>, 'catalogue' | 'limits'> & Pick<LoadOptions, 'onHidden'>,
): StackDefinition {
  const { cloudConstraints } = catalogue
  const builtin = builtinTypes(catalogue)
  return loadStack(input, identity, {
    limits,
    onHidden,
    builtin,
    cloudConstraints,
    parametersFromManifest: true,
    missingParameters: 'unknown',
  })
}

/**
 * The root template's parameters in the last revision that completed, with their defaults, and masked. Undefined if
 * there is no such revision, or if this release cannot load it.
 */
export function queryParameters<C>({ name, documents, catalogue, limits }: QueryOptions<C>): Dict | undefined {
  const state = readState(documents)
  const input = appliedInput(state)
  if (!input) return undefined
  const { stackId: id, stackName = name, cloud } = state.record
  const identity = {
    name: stackName,
    id,
    projectId: cloud?.projectId ?? UNKNOWN,
    region: cloud?.region ?? UNKNOWN,
  } as const
  try {
    return maskDict(bindStoredInput(input, identity, { catalogue, limits }).parameters)
  } catch (error) {
    if (error instanceof TemplateError) return undefined
    throw error
  }
}
