import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { temporaryFolder } from '../process.ts'

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const entry = join(import.meta.dirname, '../../simulator/index.ts')
  const simulator = existsSync(entry) ? await (await import(entry)).startSimulator() : undefined
  const folder = temporaryFolder('simulator')
  const cloudsFile = join(folder.path, 'clouds.yaml')
  if (simulator) writeFileSync(cloudsFile, simulator.cloudsYaml)
  project.provide('cloud', { kind: 'simulator', cloudsFile })
  return async () => {
    await simulator?.stop()
    folder.remove()
  }
}
