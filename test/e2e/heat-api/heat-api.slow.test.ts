import { afterAll, beforeAll, describe, expect, test as base, vi } from 'vitest'
import { accessCases } from './cases/access.ts'
import { commandCases } from './cases/commands.ts'
import { concurrencyCases } from './cases/concurrency.ts'
import { credentialCases } from './cases/credentials.ts'
import { httpCases } from './cases/http.ts'
import { inputCases } from './cases/input.ts'
import { isolationCases } from './cases/isolation.ts'
import { install, type Installation } from './installation.ts'

// All cases are in one test file, because starting the installation takes more time than they do.
vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 })
let installation: Installation

beforeAll(async () => void (installation = await install()))

afterAll(async () => {
  await installation.stop()
  const lines = installation.logs().split('\n')
  expect(lines.filter((line) => /"level":"(error|fatal)"|is forbidden: User/.test(line))).toEqual([])
})

// oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
const test = base.extend<{ site: Installation }>({ site: ({}, use) => use(installation) })

describe.for([
  ['access', accessCases],
  ['input', inputCases],
  ['commands', commandCases],
  ['two callers at once', concurrencyCases],
  ['credentials', credentialCases],
  ['isolation', isolationCases],
  ['HTTP', httpCases],
] as const)('%s', ([, addCases]) => {
  addCases(test)
})
