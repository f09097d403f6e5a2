import { beforeAll, describe, test, type TestContext, vi } from 'vitest'
import { logInTo, ProjectApi, serveProjects } from '../../../testbed/heat-api/project-api.ts'
import { playWith } from '../../conformance/lifecycle/play.ts'
import { readScenarios, type Scenario } from '../../conformance/lifecycle/scenario.ts'
import { ApiDriver } from './recorded/api-driver.ts'
import { ON_LAB, useChosenCloud } from './recorded/chosen-cloud.ts'

const STEP_MILLIS = ON_LAB ? 480_000 : 180_000
const CLOUDS = ['demo', 'tight']

vi.setConfig({ maxConcurrency: ON_LAB ? 4 : 8, testTimeout: 4 * STEP_MILLIS })

let url: string

beforeAll(async () => {
  const leaveCloud = await useChosenCloud()
  const installation = await serveProjects(await Promise.all(CLOUDS.map(logInTo)))
  url = installation.api.url
  return () => installation.stop().finally(leaveCloud)
})

async function run(scenario: Scenario, { skip, expect }: TestContext) {
  skip(!ON_LAB && scenario.template.includes('OS::Octavia::'), 'the simulator has no Octavia')
  const api = new ProjectApi(url, await logInTo(scenario.cloud))
  await playWith(scenario, new ApiDriver(api, STEP_MILLIS), expect)
}

const scenarios = readScenarios()

describe.concurrent('lifecycle through the API', () => {
  for (const scenario of scenarios.filter(({ cloud }) => cloud !== 'tight'))
    test(scenario.name, (context) => run(scenario, context))
})

// These share one project's quota.
describe('lifecycle at the quota through the API', () => {
  for (const scenario of scenarios.filter(({ cloud }) => cloud === 'tight'))
    test(scenario.name, (context) => run(scenario, context))
})
