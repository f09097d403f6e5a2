import { posix } from 'node:path'
import type { Bundle } from './follow-references.ts'
import { isUrl } from './read.ts'

/**
 * A relative path for each local bundle's entry. It has just enough parent folders that every `../` stays inside the
 * tree, so that a manifest does not reveal this machine's paths. Bundles in unrelated folders become siblings.
 */
export function portablePaths(bundles: readonly Bundle[]): Map<Bundle, string> {
  const tops = new Map(bundles.filter(({ location }) => !isUrl(location)).map((bundle) => [bundle, topOf(bundle)]))
  const candidates = [...new Set(tops.values())]
  const roots = candidates.filter((top) => !candidates.some((other) => other !== top && contains(other, top)))
  const names = folderNames(roots)
  const paths = new Map<Bundle, string>()
  for (const [bundle, top] of tops) {
    const root = roots.find((candidate) => contains(candidate, top)) ?? top
    paths.set(bundle, posix.join(names.get(root) ?? '', posix.relative(root, bundle.location)))
  }
  return paths
}

/** The highest folder that a bundle's relative paths reach. */
function topOf({ location, files }: Bundle): string {
  const parentSteps = files.map(({ path }) => /^(\.\.\/)*/.exec(path)?.[0] ?? '')
  const longest = parentSteps.reduce((a, b) => (b.length > a.length ? b : a), '')
  return posix.resolve(posix.dirname(location), longest)
}

function contains(folder: string, path: string): boolean {
  return posix.relative(folder, path).split('/')[0] !== '..'
}

function folderNames(roots: readonly string[]): Map<string, string> {
  const names = new Map<string, string>()
  for (const root of roots.length > 1 ? roots : []) {
    const taken = new Set(names.values())
    let name = posix.basename(root)
    for (let n = 2; taken.has(name); n++) name = `${posix.basename(root)}-${n}`
    names.set(root, name)
  }
  return names
}
