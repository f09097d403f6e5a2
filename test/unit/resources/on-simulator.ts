import { onTestFinished } from 'vitest'
import type { Clock } from '../../../src/runtime/clock.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { api, NEVER, testClouds } from '../../../testbed/cloud/cloud.ts'
import type { Api, Service } from '../../../src/resources/cloud/cloud.ts'
import type { Answer } from './nova/on-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'

/** A stack on a simulator of its own, for a test that sets its timing or injects faults. */
export async function onSimulator(
  options?: Parameters<typeof startSimulator>[0],
  more?: { clock: Clock; signalUrl?: string },
) {
  const simulator = await startSimulator(options)
  const keys = new Map([['clouds.yaml', simulator.cloudsYaml]])
  const stack = new Harness({ cloud: testClouds.access({ keys, name: 'demo' }, 'test'), ...more })
  onTestFinished(() => stack.stop().then(() => simulator.stop()))
  /** Direct access to a service, as the user of that cloud. */
  const service = async (kind: Service, name = 'demo') => {
    const { cloud } = await testClouds.access({ keys, name }, 'test').connect(NEVER)
    return api(cloud, kind) as Record<keyof Api, (...args: unknown[]) => Promise<Answer>>
  }
  return { simulator, stack, service }
}
