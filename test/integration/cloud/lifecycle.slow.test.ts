import { beforeAll, describe, test, type TestContext, vi } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { CloudObjects } from '../../conformance/lifecycle/cloud-objects.ts'
import type { Stage } from '../../conformance/lifecycle/driver.ts'
import { play } from '../../conformance/lifecycle/play.ts'
import { readScenarios, type Scenario } from '../../conformance/lifecycle/scenario.ts'
import { servedNamespace } from '../../conformance/lifecycle/served-namespace.ts'
import { StackWatch } from '../../conformance/lifecycle/stack-watch.ts'
import { testCloud } from '../../../testbed/cloud/cloud.ts'

const ON_LAB = process.env.HEATSTACK_TEST_CLOUD_KIND === 'lab'
const STEP_MILLIS = ON_LAB ? 480_000 : 90_000

vi.setConfig({ maxConcurrency: ON_LAB ? 4 : 12, testTimeout: 4 * STEP_MILLIS })

let stage: Stage

beforeAll(async () => {
  const { namespace, operator } = await servedNamespace()
  stage = { namespace, watch: new StackWatch(namespace), stepMillis: STEP_MILLIS }
  return async () => {
    stage.watch.stop()
    await operator.stop()
  }
})

async function run(scenario: Scenario, { skip, expect }: TestContext) {
  const types = new Set(JSON.stringify(scenario).match(/OS::\w+::\w+/g))
  const lacking = [...types].filter((type) => catalogue.missing.has(type))
  skip(lacking.length > 0, `the catalogue lacks ${lacking.join(', ')}`)
  if ([...types].some((type) => type.startsWith('OS::Octavia::'))) {
    const objects = new CloudObjects((await testCloud()).cloud)
    skip(!(await objects.hasOctavia()), 'this cloud has no Octavia')
  }
  await play(scenario, stage, expect)
}

/** For a run on the lab that has no time for them all. */
const SAMPLE = new Set([
  'deep-failure-then-fix',
  'delete-blocked-by-foreign-port',
  'group-rolling-update',
  'port-fixed-ip-replaced',
  'quota-exceeded',
  'rollback-keeps-old-objects',
  'server-replaced-holding-port-ip-volume',
  'suspend-resume',
  'not-recorded/boot-volume-server-replaced',
  'not-recorded/grown-volume-rolled-back',
  'not-recorded/subnet-widened',
])

const scenarios = readScenarios().filter(({ name }) => !process.env.LIFECYCLE_SAMPLE || SAMPLE.has(name))

describe.concurrent('lifecycle', () => {
  for (const scenario of scenarios.filter(({ cloud }) => cloud !== 'tight')) {
    test(scenario.name, (context) => run(scenario, context))
  }
})

// These share one project's quota.
describe('lifecycle at the quota', () => {
  for (const scenario of scenarios.filter(({ cloud }) => cloud === 'tight')) {
    test(scenario.name, (context) => run(scenario, context))
  }
})
