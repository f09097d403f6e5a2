import { join } from 'node:path'
import { outputOf } from '../../testbed/process/process.ts'
import { Samples } from '../report.ts'

const PLUGIN = join(import.meta.dirname, '../../bin/kubectl-heat.js')
const TEMPLATE = join(import.meta.dirname, '../ten-resources.yaml')
const REPEATS = 5

const COMMANDS: Readonly<Record<string, readonly string[]>> = {
  'Node alone': ['-e', '0'],
  '--help': [PLUGIN, '--help'],
  validate: [PLUGIN, 'validate', '-t', TEMPLATE],
  manifest: [PLUGIN, 'manifest', 'web', '-t', TEMPLATE, '--cloud-secret', 'openstack'],
  'resource-type list': [PLUGIN, 'resource-type', 'list'],
  'resource-type show': [PLUGIN, 'resource-type', 'show', 'OS::Nova::Server'],
  'template-version list': [PLUGIN, 'template-version', 'list'],
}

/** From start to exit, for the commands that need no cluster. */
export async function plugin(rounds: number): Promise<void> {
  const samples = new Samples()
  for (let round = 0; round < rounds * REPEATS; round++) {
    for (const [name, args] of Object.entries(COMMANDS))
      await samples.time(name, () => outputOf(process.execPath, args))
  }
  samples.print()
  samples.ratio('validate / Node alone', 'validate (s)', 'Node alone (s)')
}
