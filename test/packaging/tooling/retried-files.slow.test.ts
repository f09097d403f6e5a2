import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { run, temporaryFolder } from '../../../testbed/process/process.ts'

const PASSES = `test('passes', () => {})`
const FIRST_RUN = `
  import { existsSync, writeFileSync } from 'node:fs'
  const first = !existsSync(import.meta.filename + '.ran')
  writeFileSync(import.meta.filename + '.ran', '')`

/** The exit code of a run of these test files, and the names of those that were run again. */
async function runWithRetries(files: Record<string, string>) {
  const folder = temporaryFolder('retries')
  onTestFinished(() => folder.remove())
  writeFileSync(join(folder.path, 'vitest.config.mjs'), 'export default { test: { globals: true } }')
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder.path, `${name}.test.mjs`), text)
  const script = `process.exitCode = await (await import(process.argv[1])).vitest([], [])`
  const { code, stderr } = await run(
    process.execPath,
    ['--input-type=module', '-e', script, resolve('scripts/vitest.ts')],
    {
      cwd: folder.path,
      env: { HEATSTACK_TEST_RETRIES: '1', PATH: `${resolve('node_modules/.bin')}:${process.env.PATH}` },
    },
  )
  const listed = /because they failed:\n((?:\/.*\n)+)/.exec(stderr)?.[1] ?? ''
  return { code, again: [...listed.matchAll(/(\w+)\.test\.mjs/g)].map(([, name]) => name!).toSorted() }
}

test('a file runs again after a failed test, a failed hook or an unhandled error', async () => {
  const outcome = await runWithRetries({
    good: PASSES,
    assertion: `${FIRST_RUN}\ntest('once', () => expect(first).toBe(false))`,
    hook: `${FIRST_RUN}\nbeforeAll(() => expect(first).toBe(false))\n${PASSES}`,
    unhandled: `${FIRST_RUN}\ntest('once', async () => {
      if (first) Promise.reject(new Error('late'))
      await new Promise((resolve) => setTimeout(resolve))
    })`,
  })
  expect(outcome).toEqual({ code: 0, again: ['assertion', 'hook', 'unhandled'] })
})

test('a file that fails again fails the run', async () => {
  const outcome = await runWithRetries({ good: PASSES, bad: `test('fails', () => expect(1).toBe(2))` })
  expect(outcome).toEqual({ code: 1, again: ['bad'] })
})
