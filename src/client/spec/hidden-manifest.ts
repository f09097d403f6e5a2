import { nameStem } from '../../api/names.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { heatStackFor, type Manifest, type ManifestOptions } from './manifest.ts'
import { type SecretManifest, secretFor } from './secret-manifest.ts'
import { findHiddenNames } from './hidden-names.ts'
import { draftOf, extractHiddenValues, withHiddenEnvironments, withHiddenParameters } from './draft.ts'

/** A HeatStack, and the Secret with its hidden values if it is given any. */
export function manifestFor(
  name: string,
  input: StackInput,
  options: ManifestOptions,
): { heatStack: Manifest; secret?: SecretManifest } {
  const plain = heatStackFor(name, input, options)
  if (input.parameters.size === 0 && input.environments.length === 0) return { heatStack: plain }
  const hidden = findHiddenNames(input)
  const draft = withHiddenEnvironments(withHiddenParameters(draftOf(plain.spec), hidden), hidden)
  const secretName = `${nameStem(name)}-hidden`
  const { spec, values } = extractHiddenValues(draft, secretName)
  const { template, environments, files, ...short } = spec
  const heatStack = { ...plain, spec: { ...short, template, environments, files } }
  return { heatStack, secret: values.size > 0 ? secretFor(secretName, options.namespace, values) : undefined }
}
