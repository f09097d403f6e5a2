import { vitest } from '../vitest.ts'

const args = process.argv.slice(2)
// A plain run stays within five minutes on two cores.
if (args.length === 0) process.env.HEATSTACK_TEST_EXCLUDE = '**/*.slow.test.ts'
process.exitCode = await vitest(
  ['unit', 'e2e', 'simulator', ...(args.length > 0 ? ['simulator-newer'] : [])],
  args.filter((arg) => arg !== '--all'),
)
