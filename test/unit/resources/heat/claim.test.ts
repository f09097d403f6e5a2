import { expect, onTestFinished, test } from 'vitest'
import { heat, ref, SIGNAL_URL } from '../../signals/guest.ts'
import { startSimulator } from '../../../../testbed/simulator/index.ts'
import { testClouds } from '../../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { bareServer } from '../nova/on-cloud.ts'

test('a claim waits for no signal from a guest that it takes back, and does wait for a new one', async () => {
  const simulator = await startSimulator({ transitionMillis: 5 })
  const cloud = testClouds.access({ keys: new Map([['clouds.yaml', simulator.cloudsYaml]]), name: 'demo' }, 'test')
  const open = () => new Harness({ name: 'web', cloud, signalUrl: SIGNAL_URL })
  const [first, second] = [open(), open()]
  onTestFinished(() => Promise.all([first.stop(), second.stop()]).then(() => simulator.stop()))
  const server = bareServer({ user_data_format: 'SOFTWARE_CONFIG' })
  await first.apply({ resources: { old: server } })

  const job = (on: string) => heat('SoftwareDeployment', { config: ref('config'), server: ref(on) })
  const resources = {
    old: server,
    fresh: server,
    config: heat('SoftwareConfig', { config: 'echo' }),
    handle: heat('WaitConditionHandle'),
    wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600 }),
    done: job('old'),
    due: { ...job('fresh'), depends_on: ['done', 'wait'] },
  }
  expect((await second.apply({ resources })).readiness.reason).toBe('StateLost')
  await second.ask('claim')
  const statusOf = (path: string) => second.view.resources.find((each) => each.path === path)?.status
  await second.until(() => statusOf('due'))
  expect(['done', 'wait', 'due'].map(statusOf)).toEqual(['ADOPT_COMPLETE', 'ADOPT_COMPLETE', 'CREATE_IN_PROGRESS'])
})
