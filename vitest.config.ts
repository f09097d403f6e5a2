import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'
import { LongestFirst } from './testbed/setup/sequencer.ts'

const SECOND = 1000
const MINUTE = 60 * SECOND

/** Loading the whole product afresh for each file would take longer than the tests do. */
const QUICK_START = { isolate: false, unstubEnvs: true }

const EXCLUDED = process.env.HEATSTACK_TEST_EXCLUDE?.split(' ') ?? []

/** Every project has tests that run real servers, whose timing on a busy machine now and then fails one. Vitest reports each retry. */
const RETRIES = Number(process.env.HEATSTACK_TEST_RETRIES ?? 0)

const tests = (...folders: string[]): string[] => folders.map((folder) => `test/${folder}/**/*.test.ts`)

function againstCloud(name: string, cloud: string, include: string[], timeout: number): TestProjectInlineConfiguration {
  return {
    test: {
      ...QUICK_START,
      name,
      include,
      exclude: EXCLUDED,
      globalSetup: [`testbed/setup/${cloud}.ts`],
      setupFiles: ['testbed/setup/cloud-variables.ts'],
      retry: RETRIES,
      testTimeout: timeout,
      hookTimeout: timeout,
    },
  }
}

export default defineConfig({
  test: {
    globalSetup: ['testbed/setup/cluster.ts', 'testbed/setup/programs.ts'],
    // The slow tests wait on servers rather than compute, so a small machine still gains from several at once.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
    teardownTimeout: 30 * SECOND,
    projects: [
      {
        test: {
          ...QUICK_START,
          name: 'unit',
          include: tests('unit', 'conformance', 'integration/faults', 'packaging/{argocd,monitoring,tooling}'),
          exclude: EXCLUDED,
          retry: RETRIES,
          testTimeout: MINUTE,
          hookTimeout: MINUTE,
        },
      },
      againstCloud('e2e', 'simulator', tests('e2e', 'integration/{api,controller,kube,sources,store}'), 2 * MINUTE),
      ...['simulator', 'simulator-newer'].map((name) =>
        againstCloud(name, 'simulator', tests('integration/cloud'), 2 * MINUTE),
      ),
      againstCloud('lab', 'lab', tests('integration/cloud', 'lab'), 10 * MINUTE),
      ...['package', 'image'].map((name) => ({
        test: {
          name,
          include: tests(`packaging/${name}`),
          retry: RETRIES,
          testTimeout: 10 * MINUTE,
          hookTimeout: 10 * MINUTE,
        },
      })),
    ],
  },
})
