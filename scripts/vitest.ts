import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../testbed/process/process.ts'
import { foreground } from './foreground.ts'

const REPORTER = join(import.meta.dirname, '../testbed/setup/failed-files.ts')

/** More failures than this are no accident of timing. */
const MOST_FILES_RETRIED = 5

/** Runs the tests of `projects`, unless the command line, which goes to vitest, names its own. Gives an exit code. */
export function vitest(projects: readonly string[], args: readonly string[] = process.argv.slice(2)): Promise<number> {
  const chosen = args.some((arg) => /^(--project|-p)(=|$)/.test(arg)) ? [] : projects.map((name) => `--project=${name}`)
  const retries = Number(process.env.HEATSTACK_TEST_RETRIES ?? 0)
  return retries > 0 ? retryingFiles(chosen, args) : foreground('vitest', ['run', ...chosen, ...args])
}

/** A test's own retry meets the servers that its failure left behind, so a file that still fails starts afresh once. */
async function retryingFiles(options: readonly string[], args: readonly string[]): Promise<number> {
  const folder = temporaryFolder('failed-files')
  const report = join(folder.path, 'files.json')
  try {
    writeFileSync(report, '[]')
    process.env.HEATSTACK_TEST_FAILED_FILES = report
    const status = await foreground('vitest', [
      'run',
      ...options,
      ...args,
      '--reporter=default',
      `--reporter=${REPORTER}`,
    ])
    const files = JSON.parse(readFileSync(report, 'utf8')) as string[]
    if (status === 0 || files.length === 0 || files.length > MOST_FILES_RETRIED) return status
    console.warn(`Running these files again, because they failed:\n${files.join('\n')}`)
    return await foreground('vitest', ['run', ...options, '--maxWorkers=2', ...files])
  } finally {
    folder.remove()
  }
}
