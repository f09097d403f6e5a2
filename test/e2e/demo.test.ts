import { existsSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { ClusterClient } from '../../testbed/cluster/kubernetes.ts'
import { Daemon, run } from '../../testbed/process/process.ts'

test('the demo builds the example, stays up with --keep, and deletes it when interrupted', async () => {
  const demo = new Daemon(process.execPath, ['scripts/tasks/demo.ts', '--keep', '--parameter', 'app_servers=1'])
  onTestFinished(async () => {
    await demo.kill('SIGTERM')
  })
  await demo.untilReady(async () => demo.logs().includes('KUBECONFIG='), 200_000)
  const kubeconfig = /KUBECONFIG=(.*)/.exec(demo.logs())![1]!
  const { status } = await new ClusterClient(kubeconfig).get('heatstack', 'shop')
  expect(status).toMatchObject({
    stackStatus: 'CREATE_COMPLETE',
    outputs: { app_addresses: [expect.stringMatching(/^10\.80\./)], database_password: '******' },
  })

  expect(await demo.kill('SIGINT', 90_000)).toEqual({ code: 0, signal: null })
  expect(demo.logs()).toMatch(/SIMULATOR[^]*CREATE_COMPLETE +web\/server[^]*Stack Status:[^]*Deleted\.\n$/)
  expect(existsSync(kubeconfig)).toBe(false)
}, 300_000)

test('the demo lists the clouds that there are when --cloud names another', async () => {
  const env = { OS_CLIENT_CONFIG_FILE: process.env.HEATSTACK_TEST_CLOUDS }
  const { code, stderr } = await run(process.execPath, ['scripts/tasks/demo.ts', '--cloud', 'nowhere'], { env })
  expect([code, stderr]).toEqual([1, expect.stringMatching(/has no cloud "nowhere"; it has .*tight/)])
})
