import { existsSync, readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { api, NEVER, testClouds } from '../../testbed/cloud/cloud.ts'
import { ClusterClient } from '../../testbed/cluster/kubernetes.ts'
import { Daemon, run } from '../../testbed/process/process.ts'
import { BUNDLED_SERVERS } from '../../testbed/process/programs.ts'

/** As for a user, who has no bundle of a test run. */
const FROM_SOURCE = { [BUNDLED_SERVERS]: undefined }

test("the demo builds the example, stays up to serve Heat's API, and deletes every stack when interrupted", async () => {
  const demo = new Daemon(
    process.execPath,
    ['scripts/tasks/demo.ts', '--api', '--parameter', 'app_servers=1'],
    FROM_SOURCE,
  )
  onTestFinished(async () => {
    await demo.kill('SIGTERM')
  })
  await demo.untilReady(async () => demo.logs().includes('OS_CLOUD='), 200_000)
  const kubeconfig = /KUBECONFIG=(.*)/.exec(demo.logs())![1]!
  const { status } = await new ClusterClient(kubeconfig).get('heatstack', 'shop')
  expect(status).toMatchObject({
    stackStatus: 'CREATE_COMPLETE',
    outputs: { app_addresses: [expect.stringMatching(/^10\.80\./)], database_password: '******' },
  })

  const dashboard = /dashboard is at (\S+)/.exec(demo.logs())![1]!
  const headers = { origin: new URL(dashboard).origin, 'content-type': 'application/json' }
  for (const [stack, state] of Object.entries({ 'new-shop': 'Failed', archive: 'AwaitingApproval' })) {
    const body = JSON.stringify({ namespace: 'staging', name: stack })
    const response = await fetch(`${dashboard}api/stack`, { method: 'POST', headers, body })
    expect(await response.json()).toMatchObject({ summary: { state } })
  }

  const [, path, name] = /OS_CLIENT_CONFIG_FILE=(\S+) OS_CLOUD=(\S+)/.exec(demo.logs())!
  const cloudsYaml = readFileSync(path!, 'utf8')
  expect(demo.logs()).toContain(cloudsYaml)
  const { cloud } = await testClouds
    .access({ keys: new Map([['clouds.yaml', cloudsYaml]]), name }, 'demo')
    .connect(NEVER)
  const heat = api(cloud, 'orchestration')
  const template = { heat_template_version: '2021-04-16', resources: { net: { type: 'OS::Neutron::Net' } } }
  await heat.post(['stacks'], { stack_name: 'mine', template })
  const statuses = async () =>
    Object.fromEntries((await heat.list(['stacks'], 'stacks')).map((row) => [row.stack_name, row.stack_status]))
  await expect
    .poll(statuses, { timeout: 60_000, interval: 300 })
    .toEqual({ shop: 'CREATE_COMPLETE', mine: 'CREATE_COMPLETE' })

  expect(await demo.kill('SIGINT', 90_000)).toEqual({ code: 0, signal: null })
  expect(demo.logs()).toMatch(/SIMULATOR[^]*CREATE_COMPLETE +web\/server[^]*Stack Status:[^]*Deleted\.\n$/)
  expect(existsSync(kubeconfig)).toBe(false)
}, 300_000)

test('the demo lists the clouds that there are when --cloud names another', async () => {
  const env = { OS_CLIENT_CONFIG_FILE: process.env.HEATSTACK_TEST_CLOUDS }
  const { code, stderr } = await run(process.execPath, ['scripts/tasks/demo.ts', '--cloud', 'nowhere'], { env })
  expect([code, stderr]).toEqual([1, expect.stringMatching(/has no cloud "nowhere"; it has .*tight/)])
})
