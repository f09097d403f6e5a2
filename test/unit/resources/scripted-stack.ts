import { onTestFinished } from 'vitest'
import type { scriptedCloud } from '../../../testbed/cloud/scripted-cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { fastClock } from './fast-clock.ts'

/** A stack on a scripted cloud, whose waits pass quickly. */
export function scriptedStack(cloud: Awaited<ReturnType<typeof scriptedCloud>>, name?: string) {
  const stack = new Harness({ name, cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack'), clock: fastClock() })
  onTestFinished(() => stack.stop())
  return stack
}
