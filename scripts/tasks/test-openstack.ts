import { run } from '../../test/support/process.ts'
import { foreground, vitest } from '../foreground.ts'

const LAB = 'test/lab/openstack-lab'
const OPTIONAL_SERVICES = ['octavia', 'designate', 'barbican', 'swift', 'aodh', 'manila']

/** What fits in CI's time: every core type, the example through kubectl, and a sample of the scenarios. */
const SAMPLE = ['client', 'three-tier', 'neutron', 'nova-server', 'nova-keys-and-groups', 'cinder', 'lifecycle']

async function testOnLab(args: readonly string[]): Promise<number> {
  if ((await foreground('scripts/install-lab.sh', [])) !== 0) return 1
  const status = await run(LAB, ['status'])
  // A lab with any daemon alive is someone else's, even if it needs the others started.
  const wasStopped = !/ (running|no answer) /.test(status.stdout)
  const sampled = args.length === 0
  if (sampled) process.env.LIFECYCLE_SAMPLE = 'true'
  const selection = sampled ? SAMPLE.map((name) => `test/cloud/${name}.test.ts`) : args.filter((arg) => arg !== '--all')
  try {
    if ((await foreground(LAB, ['up', ...(sampled ? [] : OPTIONAL_SERVICES)])) !== 0) return 1
    return await vitest(['lab'], selection)
  } finally {
    if (wasStopped) await foreground(LAB, ['down'])
  }
}

process.exitCode = await testOnLab(process.argv.slice(2))
