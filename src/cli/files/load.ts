import { fileURLToPath } from 'node:url'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { resolvePath } from '../../hot/template/file-references.ts'
import { type InputOptions, parseParameters } from '../options/options.ts'
import { type Bundle, crawl } from './follow-references.ts'
import { portablePaths } from './portable-paths.ts'

type Paths = 'as-given' | 'portable'
export type Gathered = Omit<StackInput, 'template'> & { readonly template: SourceFile | undefined }

/**
 * Reads all that the flags lead to, as the `openstack` client does. Throws TemplateError.
 * Paths `as-given` suit messages, since they lead from the current folder; `portable` ones suit a manifest.
 */
export async function gather(options: InputOptions, paths: Paths): Promise<StackInput>
export async function gather(options: Partial<InputOptions>, paths: Paths): Promise<Gathered>
export async function gather(options: Partial<InputOptions>, paths: Paths): Promise<Gathered> {
  const parameters = parseParameters(options.parameter)
  const template = options.template === undefined ? undefined : await crawl(pathOrUrl(options.template), 'template')
  const environments: Bundle[] = []
  for (const location of options.environment ?? []) environments.push(await crawl(pathOrUrl(location), 'environment'))

  const bundles = template ? [template, ...environments] : environments
  const moved = paths === 'portable' ? portablePaths(bundles) : undefined
  const place = (bundle: Bundle, { path, text }: SourceFile): SourceFile => ({
    path: resolvePath(moved?.get(bundle) ?? bundle.location, path),
    text,
  })
  const named = bundles.flatMap((bundle) => bundle.files.map((file) => place(bundle, file)))
  return {
    template: template && place(template, template.entry),
    environments: environments.map((bundle) => place(bundle, bundle.entry)),
    files: [...new Map(named.map((file) => [file.path, file])).values()],
    parameters,
    referenced: new Set(),
  }
}

function pathOrUrl(location: string): string {
  return location.startsWith('file:///') && URL.canParse(location) ? fileURLToPath(location) : location
}
