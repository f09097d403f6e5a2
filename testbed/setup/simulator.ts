import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { startSimulator } from '../simulator/index.ts'
import { temporaryFolder } from '../process/process.ts'

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const simulator = await startSimulator({ newer: project.name === 'simulator-newer' })
  const folder = temporaryFolder('simulator')
  const cloudsFile = join(folder.path, 'clouds.yaml')
  writeFileSync(cloudsFile, simulator.cloudsYaml)
  project.provide('cloud', { kind: 'simulator', cloudsFile })
  return async () => {
    await simulator.stop()
    folder.remove()
  }
}
