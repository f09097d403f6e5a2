import { isDeepStrictEqual } from 'node:util'
import { API_VERSION, KIND } from '../../api/names.ts'
import type { Spec } from '../../api/spec.ts'
import { validateStack } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import type { Problem } from '../../hot/core/template-error.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { listAbandoned } from '../cluster/abandoned.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { phaseOf } from '../cluster/phase.ts'
import { refusePlaceholder } from '../cluster/placeholder.ts'
import { sendRequest } from '../cluster/requests.ts'
import { readDraftInput, type SpecChange } from '../spec/spec-change.ts'
import { UserError } from '../user-error.ts'

/** The template uses the cloud, and the spec names no credentials. */
export class NeedsCredentials extends UserError {}

export interface SubmitOptions {
  /** Told of a Secret with old hidden values that could not be deleted. */
  readonly onWarning: (message: string) => void
  /** Wait for the operator's answer to a retry without a time limit. */
  readonly waitForever?: boolean
}

/**
 * Refuses what the operator would call invalid, so that a mistake never replaces a good spec. Throws TemplateError or
 * UserError. If the user may not read all sources, nothing is checked, and `skippedBecause` says what could not be read.
 */
export async function validateChange(
  cluster: Cluster,
  name: string,
  { written }: SpecChange,
): Promise<{ readonly skippedBecause?: string; readonly warnings?: readonly Problem[] }> {
  let input: StackInput
  try {
    input = await readDraftInput(cluster, written)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { skippedBecause: error.message }
  }
  const identity = { name, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  const { needsCloud, warnings } = validateStack(input, identity, { catalogue, limits, parametersFromManifest: true })
  if (needsCloud && !written.spec.cloud) {
    throw new NeedsCredentials('the template uses the cloud; name its credentials with --cloud-secret')
  }
  return { warnings }
}

/** Creates the HeatStack and the Secret with its hidden values. `wasAbandoned`: an abandoned stack has this name. */
export async function createStack(
  cluster: Cluster,
  name: string,
  { hiddenValues, after }: SpecChange,
  { onWarning }: SubmitOptions,
): Promise<{ readonly stack: LiveStack; readonly wasAbandoned: boolean }> {
  const abandoned = (await listAbandoned(cluster.client, cluster.namespace)) ?? []
  const stack = await hiddenValues.save(
    after,
    (spec) => cluster.create({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec }),
    onWarning,
  )
  return { stack, wasAbandoned: abandoned.some((each) => each.name === name) }
}

/** Throws UserError for a stack that cannot be given a new spec. */
export function requireUpdatable(stack: LiveStack): void {
  refusePlaceholder(stack)
  if (stack.metadata.deletionTimestamp) throw new UserError(`${stack.metadata.name} is being deleted`)
}

/** Replaces the spec. `changed` is false if the operator has nothing to do because of it. */
export async function updateStack(
  cluster: Cluster,
  old: LiveStack,
  { hiddenValues, after }: SpecChange,
  { onWarning, waitForever }: SubmitOptions,
): Promise<{ readonly stack: LiveStack; readonly changed: boolean }> {
  requireUpdatable(old)
  const stack = await hiddenValues.save(after, (spec) => cluster.replaceSpec(old, spec), onWarning)
  // As in Heat, updating a failed stack with the same input tries again.
  const retry = phaseOf(old) === 'stalled' && isDeepStrictEqual(inputOf(old.spec), inputOf(stack.spec))
  if (retry) await sendRequest(cluster, stack, { name: 'retry' }, waitForever)
  return { stack, changed: retry || stack.metadata.generation !== old.metadata.generation }
}

function inputOf({ template, environments, files, parameters, parametersFrom }: Spec): unknown {
  return [template, environments, files, parameters, parametersFrom]
}
