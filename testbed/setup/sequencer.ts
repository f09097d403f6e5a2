import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** The files that take the longest, the very longest first. */
const LONGEST = [
  'heat-api/suites.slow',
  'gitops/argocd.slow',
  'install/install.slow',
  'cli/move.slow',
  'cli/plan-manifests.slow',
  'crash.slow',
]

function rank({ moduleId }: TestSpecification): number {
  const index = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`))
  return index >= 0 ? index : LONGEST.length + (moduleId.endsWith('.slow.test.ts') ? 0 : 1)
}

/**
 * Starts each project's long files first, so that no worker is left with one at the end. On a new machine vitest has no
 * durations to go by. A project's files stay together, because a worker starts afresh when its project changes.
 */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const projects = Map.groupBy(await super.sort(files), ({ project }) => project.name)
    return [...projects.values()].flatMap((ofProject) => ofProject.toSorted((a, b) => rank(a) - rank(b)))
  }
}
