import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { temporaryFolder } from '../../../../testbed/process/process.ts'
import { startSimulator } from '../../../../testbed/simulator/index.ts'

export const ON_LAB = process.env.RECORDED_ON !== 'simulator'

/** With RECORDED_ON=simulator, puts a simulator in the lab's place until the returned function is called. */
export async function useChosenCloud(): Promise<() => Promise<void>> {
  if (ON_LAB) return () => Promise.resolve()
  const simulator = await startSimulator({ log: false, tokenLifetimeMillis: 4 * 3_600_000 })
  const folder = temporaryFolder('simulator')
  const labFile = process.env.HEATSTACK_TEST_CLOUDS
  process.env.HEATSTACK_TEST_CLOUDS = join(folder.path, 'clouds.yaml')
  writeFileSync(process.env.HEATSTACK_TEST_CLOUDS, simulator.cloudsYaml)
  return async () => {
    process.env.HEATSTACK_TEST_CLOUDS = labFile
    await simulator.stop()
    folder.remove()
  }
}
