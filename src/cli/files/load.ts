import { fileURLToPath } from 'node:url'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { resolvePath } from '../../hot/template/file-references.ts'
import type { GivenInput } from '../../client/spec/edit-spec.ts'
import { type InputOptions, parseParameters } from '../options/options.ts'
import { type Bundle, readBundle } from './follow-references.ts'
import { portablePaths } from './portable-paths.ts'
import type { Reader } from './read.ts'

type Paths = 'as-given' | 'portable'

/**
 * Reads the files that the flags name and every file that those refer to, as the `openstack` client does. `as-given`
 * paths are relative to the current folder, for messages; `portable` ones are for a manifest. Throws TemplateError.
 */
export async function loadLocalInput(options: InputOptions, paths: Paths): Promise<StackInput>
export async function loadLocalInput(options: Partial<InputOptions>, paths: Paths, read?: Reader): Promise<GivenInput>
export async function loadLocalInput(options: Partial<InputOptions>, paths: Paths, read?: Reader): Promise<GivenInput> {
  const parameters = parseParameters(options.parameter)
  const template =
    options.template === undefined ? undefined : await readBundle(pathOrUrl(options.template), 'template', read)
  const environments: Bundle[] = []
  for (const location of options.environment ?? [])
    environments.push(await readBundle(pathOrUrl(location), 'environment', read))

  const bundles = template ? [template, ...environments] : environments
  const portable = paths === 'portable' ? portablePaths(bundles) : undefined
  const withFinalPath = (bundle: Bundle, { path, text }: SourceFile): SourceFile => ({
    path: resolvePath(portable?.get(bundle) ?? bundle.location, path),
    text,
  })
  const referenced = bundles.flatMap((bundle) => bundle.files.map((file) => withFinalPath(bundle, file)))
  return {
    template: template && withFinalPath(template, template.entry),
    environments: environments.map((bundle) => withFinalPath(bundle, bundle.entry)),
    files: [...new Map(referenced.map((file) => [file.path, file])).values()],
    parameters,
    referenced: new Set(),
  }
}

function pathOrUrl(location: string): string {
  return location.startsWith('file:///') && URL.canParse(location) ? fileURLToPath(location) : location
}
