import { run } from '../../test/support/process.ts'
import { foreground, vitest } from '../foreground.ts'

const LAB = 'test/lab/openstack-lab'

async function testOnLab(): Promise<number> {
  if ((await foreground('scripts/install-lab.sh', [])) !== 0) return 1
  const status = await run(LAB, ['status'])
  // A lab with any daemon alive is someone else's, even if it needs the others started.
  const wasStopped = !/ (running|no answer) /.test(status.stdout)
  try {
    if (status.code !== 0 && (await foreground(LAB, ['up'])) !== 0) return 1
    return await vitest(['lab'])
  } finally {
    if (wasStopped) await foreground(LAB, ['down'])
  }
}

process.exitCode = await testOnLab()
