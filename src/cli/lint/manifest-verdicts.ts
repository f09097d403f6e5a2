import { USER_NETWORKS } from '../../client/cluster/kubeconfig.ts'
import { Manifests } from '../../client/manifests/manifests.ts'
import { validateManifests } from '../../client/manifests/validate-manifests.ts'
import { UserError } from '../../client/user-error.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Problem } from '../../hot/core/template-error.ts'
import { keyOf } from '../../kube/objects.ts'
import { packSources, readManifestFiles } from '../files/manifest-files.ts'
import type { ManifestOptions } from '../options/manifest-options.ts'
import type { ClusterOptions } from '../options/options.ts'
import { deepNesting, lint } from './lint.ts'
import type { Verdict } from './verdict.ts'

/** A warning may quote its file, so those of a file from a Secret are left out. */
function lintPublicFiles(input: StackInput): Problem[] {
  const secret = new Set(
    [input.template, ...input.environments, ...input.files].flatMap((file) => (file.secret ? file.path : [])),
  )
  return lint(input).filter(({ place }) => !place || !secret.has(place.file))
}

export async function manifestVerdicts(options: ManifestOptions & ClusterOptions): Promise<Verdict[]> {
  const manifests = new Manifests(
    await readManifestFiles(options),
    options.namespace ?? 'default',
    await packSources(options),
  )
  if (manifests.stacks.length === 0) throw new UserError('the manifests have no HeatStack')
  return (await validateManifests(manifests, USER_NETWORKS)).map(
    ({ errors, warnings, leftOut, input, validated, ...stack }) => ({
      stack: keyOf(stack),
      errors,
      warnings: [...(input ? lintPublicFiles(input) : []), ...warnings, ...(validated ? deepNesting(validated) : [])],
      leftOut,
    }),
  )
}
