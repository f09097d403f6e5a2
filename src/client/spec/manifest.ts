import { API_VERSION, KIND } from '../../api/names.ts'
import type { Source, SpecInput } from '../../api/spec.ts'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { toPlain } from '../../hot/value/plain.ts'
import { reveal } from '../../hot/value/value.ts'

/** Flux's `postBuild` would otherwise rewrite `${NAME}` in the inline files, such as a boot script's variables. */
export const NO_SUBSTITUTION = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' }

export interface ManifestOptions {
  readonly namespace?: string
  readonly cloudSecret?: string
  readonly cloud?: string
}

export interface Manifest {
  readonly apiVersion: string
  readonly kind: string
  readonly metadata: {
    readonly name: string
    readonly namespace?: string
    readonly annotations?: Readonly<Record<string, string>>
  }
  readonly spec: SpecInput
}

/** The fields that people edit come first, and the long texts last. */
export function heatStackFor(name: string, input: StackInput, options: ManifestOptions): Manifest {
  const { namespace, cloudSecret, cloud } = options
  const parameters = [...input.parameters].map(([key, value]) => [key, toPlain(reveal(value))] as const)
  const files = input.files.toSorted((a, b) => (a.path < b.path ? -1 : 1))
  const spec: SpecInput = {
    ...(cloudSecret !== undefined && { cloud: { secretRef: { name: cloudSecret }, name: cloud } }),
    ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
    template: inlineSource(input.template),
    ...(input.environments.length > 0 && { environments: input.environments.map(inlineSource) }),
    ...(files.length > 0 && { files: Object.fromEntries(files.map(({ path, text }) => [path, { inline: text }])) }),
  }
  return { apiVersion: API_VERSION, kind: KIND, metadata: { name, namespace, annotations: NO_SUBSTITUTION }, spec }
}

export function inlineSource({ path, text }: SourceFile): Source {
  return { path, inline: text }
}
