import { onTestFinished } from 'vitest'
import type { Clock } from '../../../src/runtime/clock.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'
import { testClouds } from '../../../testbed/cloud/cloud.ts'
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
  return { simulator, stack }
}
