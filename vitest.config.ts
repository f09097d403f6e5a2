import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config'

const SECOND = 1000
const MINUTE = 60 * SECOND

/** Loading the whole product afresh for each file would take longer than the tests do. */
const QUICK_START = { isolate: false, unstubEnvs: true }

const EXCLUDED = process.env.HEATSTACK_TEST_EXCLUDE?.split(' ') ?? []

const tests = (...folders: string[]): string[] => folders.map((folder) => `test/${folder}/**/*.test.ts`)

function againstCloud(name: string, cloud: string, include: string[], timeout: number): TestProjectInlineConfiguration {
  return {
    test: {
      ...QUICK_START,
      name,
      include,
      exclude: EXCLUDED,
      globalSetup: [`test/support/setup/${cloud}.ts`],
      setupFiles: ['test/support/setup/cloud-variables.ts'],
      testTimeout: timeout,
      hookTimeout: timeout,
    },
  }
}

export default defineConfig({
  test: {
    globalSetup: ['test/support/setup/cluster.ts'],
    // The slow tests wait on servers rather than compute, so a small machine still gains from several at once.
    maxWorkers: 4,
    teardownTimeout: 30 * SECOND,
    projects: [
      {
        test: {
          ...QUICK_START,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [...tests('e2e', 'controller', 'cloud', 'lab-only', 'package', 'image'), ...EXCLUDED],
          testTimeout: MINUTE,
          hookTimeout: MINUTE,
        },
      },
      againstCloud('e2e', 'simulator', tests('e2e', 'controller'), 2 * MINUTE),
      againstCloud('simulator', 'simulator', tests('cloud'), 2 * MINUTE),
      againstCloud('lab', 'lab', tests('cloud', 'lab-only'), 10 * MINUTE),
      ...['package', 'image'].map((name) => ({
        test: { name, include: tests(name), testTimeout: 10 * MINUTE, hookTimeout: 10 * MINUTE },
      })),
    ],
  },
})
