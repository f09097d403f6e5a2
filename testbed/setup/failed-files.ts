import { writeFileSync } from 'node:fs'
import type { Reporter, SerializedError, TestModule, TestRunEndReason } from 'vitest/node'

/** Writes the files that explain a failed run, as JSON, to the file that `HEATSTACK_TEST_FAILED_FILES` names. */
export default class FailedFiles implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly SerializedError[], reason: TestRunEndReason): void {
    const unfinished = modules.filter((module) => !['passed', 'skipped'].includes(module.state()))
    const files = [...unfinished.map(({ moduleId }) => moduleId), ...errors.map((error) => error.VITEST_TEST_PATH)]
    // An error that belongs to no file would be lost in a run of the others.
    const explained = reason !== 'interrupted' && files.every((file) => typeof file === 'string')
    writeFileSync(process.env.HEATSTACK_TEST_FAILED_FILES!, JSON.stringify(explained ? [...new Set(files)] : []))
  }
}
