import { globSync } from 'node:fs'
import { foreground } from '../foreground.ts'

const shellScripts = ['.ci/run', ...globSync('{bench,deploy,examples,scripts,test,testbed}/**/*.sh')]
const checks: readonly (readonly [string, ...string[]])[] = [
  ['oxfmt', '--check'],
  ['oxlint'],
  ['tsc', '--noEmit'],
  ['tsc', '--project', 'scripts'],
  ['tsc', '--project', 'src/dashboard'],
  ['depcruise', 'src', 'testbed'],
  ['knip'],
  ['shellcheck', ...shellScripts],
  ['ruff', 'check'],
  ['actionlint', ...globSync(['.github/workflows/*.yaml', 'examples/pull-request/*.yaml'])],
]

const failed: string[] = []
for (const [program, ...args] of checks) {
  console.log(`\n$ ${program} ${args.join(' ')}`)
  if ((await foreground(program, args)) !== 0) failed.push(program)
}
console.log(failed.length > 0 ? `\nFailed: ${failed.join(', ')}` : '\nAll checks passed.')
process.exitCode = failed.length > 0 ? 1 : 0
