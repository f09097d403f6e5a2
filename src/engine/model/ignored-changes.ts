import { matchesGlob } from '../../hot/value/glob.ts'

/** An entry of `spec.ignoreChanges`. */
export interface IgnoreRule {
  /** A resource's path. Each name in it may be a glob pattern. */
  readonly path: string
  readonly properties: readonly string[]
}

const NONE: ReadonlySet<string> = new Set()

function matchesPath(path: string, pattern: string): boolean {
  const [names, patterns] = [path.split('/'), pattern.split('/')]
  return names.length === patterns.length && names.every((name, index) => matchesGlob(name, patterns[index] ?? ''))
}

/** The properties that are set when a resource is created, and afterwards are neither updated nor drift. */
export class IgnoredChanges {
  /** Those of the current desired state. They apply to every operation, and belong to no revision. */
  rules: readonly IgnoreRule[] = []

  at(path: string): ReadonlySet<string> {
    if (this.rules.length === 0) return NONE
    return new Set(this.rules.flatMap((rule) => (matchesPath(path, rule.path) ? rule.properties : [])))
  }
}
