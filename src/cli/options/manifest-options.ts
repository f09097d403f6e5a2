import { type Command, Option } from 'commander'
import { append } from './options.ts'

/** The flags that name rendered manifests, as for `kubectl apply`. */
export interface ManifestOptions {
  readonly filename?: readonly string[]
  readonly kustomize?: readonly string[]
  /** Each is `name=folder`. */
  readonly source?: readonly string[]
  readonly recursive?: boolean
}

/** Call it after the flags that make a spec, since a manifest takes the place of them all. */
export function withManifestOptions(command: Command): Command {
  const others = command.options.map((option) => option.attributeName())
  const sources = [
    new Option('-f, --filename <file>', 'manifests: a file, a folder, or - for standard input; repeat for more'),
    new Option('-k, --kustomize <file>', 'a folder with a kustomization; repeat for more'),
  ]
  for (const option of sources) command.addOption(option.argParser(append).conflicts(others))
  return command
    .option('-R, --recursive', 'with -f, read the folders within a folder too')
    .option('--source <name=folder>', "a folder that stands for a Flux source's artifact; repeat for more", append)
}

export function namesManifests({ filename, kustomize }: ManifestOptions): boolean {
  return filename !== undefined || kustomize !== undefined
}
