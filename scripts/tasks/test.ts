import { vitest } from '../foreground.ts'

/** Exhaustive or slow, and left to `--all` so that a plain run stays within five minutes on two cores. */
const LONG = [
  'test/engine/crash.test.ts',
  'test/faults/**',
  'test/cloud/lifecycle.test.ts',
  'test/cloud/safe-defaults.test.ts',
  'test/controller/state/**',
  'test/e2e/cli*.test.ts',
  'test/e2e/costly.test.ts',
  'test/e2e/{admitting,chosen-namespaces}.test.ts',
  'test/e2e/resilience/**',
  'test/e2e/upgrade/**',
  'test/controller/api/admission.test.ts',
  'test/e2e/{install,backup,secret-memory}.test.ts',
  'test/e2e/{metrics,argocd,gitops}*.test.ts',
]

const args = process.argv.slice(2)
if (args.length === 0) process.env.HEATSTACK_TEST_EXCLUDE = LONG.join(' ')
process.exitCode = await vitest(
  ['unit', 'e2e', 'simulator'],
  args.filter((arg) => arg !== '--all'),
)
