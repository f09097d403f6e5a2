import { run } from '../testbed/process/process.ts'
import { foreground } from './foreground.ts'

const LAB = 'testbed/lab/openstack-lab'

/** Installs and starts the lab for the work, and stops it again unless it was running. Gives an exit code. */
export async function withLab(services: readonly string[], work: () => Promise<number>): Promise<number> {
  if ((await foreground('scripts/install-lab.sh', [])) !== 0) return 1
  if (services.length > 0 && (await foreground(LAB, ['install', ...services])) !== 0) return 1
  const status = await run(LAB, ['status'])
  // A lab with any daemon alive is someone else's, even if it needs the others started.
  const wasStopped = !/ (running|no answer) /.test(status.stdout)
  try {
    return (await foreground(LAB, ['up', ...services])) === 0 ? await work() : 1
  } finally {
    if (wasStopped) await foreground(LAB, ['down'])
  }
}
