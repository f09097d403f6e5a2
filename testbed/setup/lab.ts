import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'

export default function setup(project: TestProject): void {
  const cloudsFile = join(process.env.LAB_DIR ?? '/var/tmp/openstack-lab', 'clouds.yaml')
  if (!existsSync(cloudsFile)) throw new Error(`${cloudsFile} is missing: \`npm run test:openstack\` starts the lab`)
  project.provide('cloud', { kind: 'lab', cloudsFile })
}
