import { isDeepStrictEqual } from 'node:util'
import { API_VERSION, KIND } from '../../controller/api/names.ts'
import { type Spec, type SpecInput, specSchema } from '../../controller/api/spec.ts'
import { validateStack } from '../../engine/validate.ts'
import type { StackInput } from '../../hot/definition.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/limits.ts'
import { hasSecret, UNKNOWN } from '../../hot/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { CliError } from '../cli-error.ts'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { ask } from '../cluster/request.ts'
import { readInput } from '../cluster/sources.ts'
import { phaseOf } from '../cluster/standing.ts'
import { awaitRest } from '../cluster/wait.ts'
import { gather } from '../local/gather.ts'
import { note } from '../view/style.ts'
import type { SpecOptions } from './flags.ts'
import { specFor } from './spec.ts'

export async function wantedSpec(old: LiveStack | undefined, options: SpecOptions): Promise<SpecInput> {
  return specFor(old?.spec, await gather(options, 'portable'), options)
}

export function withDefaults(spec: SpecInput): Spec {
  const { data, error } = specSchema.safeParse(spec)
  if (data) return data
  throw new CliError(error.issues.map(({ path, message }) => `spec.${path.join('.')}: ${message}`).join('\n'))
}

/** Refuses what the operator would call invalid, so that a mistake never replaces a good spec. */
async function vet(cluster: Cluster, name: string, spec: SpecInput, options: SpecOptions): Promise<void> {
  let input: StackInput
  try {
    input = await readInput(cluster, withDefaults(spec))
  } catch (error) {
    if (!(error instanceof CliError)) throw error
    return note(`left to the operator to validate, because of ${error.message}`)
  }
  const identity = { name, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  const { stack, needsCloud } = validateStack(input, identity, { catalogue, limits, parametersFromManifest: true })
  if (needsCloud && !spec.cloud)
    throw new CliError('the template uses the cloud; name its credentials with --cloud-secret')
  const exposed = Object.keys(spec.parameters ?? {}).filter((key) => hasSecret(stack.parameters.get(key) ?? null))
  if (exposed.length === 0 || !options.parameter) return
  note(
    `whoever may read the HeatStack can read the hidden ${exposed.join(', ')}; --secret-parameter avoids that`,
    'warning',
  )
}

export async function create(cluster: Cluster, name: string, options: SpecOptions): Promise<void> {
  const spec = await wantedSpec(undefined, options)
  await vet(cluster, name, spec, options)
  const stack = await cluster.create({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec })
  console.log(`${name} is being created`)
  if (options.wait) await awaitRest(cluster, stack)
}

export async function update(cluster: Cluster, old: LiveStack, options: SpecOptions): Promise<void> {
  const { name, deletionTimestamp } = old.metadata
  if (deletionTimestamp) throw new CliError(`${name} is being deleted`)
  const spec = await wantedSpec(old, options)
  await vet(cluster, name, spec, options)
  const stack = await cluster.replaceSpec(old, spec)
  // As in Heat, updating a failed stack with the same input tries again.
  const again = phaseOf(old) === 'holding' && isDeepStrictEqual(inputOf(old.spec), inputOf(stack.spec))
  if (again) await ask(cluster, stack, { name: 'retry' }, options.wait)
  const changed = again || stack.metadata.generation !== old.metadata.generation
  console.log(changed ? `${name} is being updated` : `${name} has this spec already`)
  if (options.wait) await awaitRest(cluster, stack)
}

function inputOf({ template, environments, files, parameters, parametersFrom }: Spec): unknown {
  return [template, environments, files, parameters, parametersFrom]
}
