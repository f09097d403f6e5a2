import { OPENTOFU_VERSION, PROVIDER_VERSION } from '../../testbed/heat-api/opentofu.ts'
import { Floor } from '../floor.ts'
import { LabComparison } from '../lab-comparison.ts'
import { Lab } from '../lab.ts'
import { routedServersConfiguration } from '../opentofu-configuration.ts'
import { withOpenTofu } from '../opentofu.ts'
import { line } from '../report.ts'
import { CLOUD, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { routedServers, SERVERS } from '../templates.ts'

const STACK = stackNamed('servers')
const TARGETS = { create: 'at least 2', delete: 'at least 4' }

/** The stack of the workload `servers`, against the same objects in OpenTofu. */
export async function opentofu(rig: Rig, rounds: number, percent: number): Promise<void> {
  const lab = await Lab.connect()
  await rig.addCloud(lab.cloudsYaml)
  const count = scaled(SERVERS, percent)
  const spec = { cloud: CLOUD, template: { inline: routedServers(count) } }
  const comparison = new LabComparison(lab)
  await withOpenTofu(lab.cloudsFile, routedServersConfiguration(CLOUD.name, count), async (tofu) => {
    comparison.add(
      'OpenTofu',
      () => tofu('apply'),
      () => tofu('destroy'),
    )
    comparison.add(
      'operator',
      () => rig.create(STACK, spec),
      () => rig.delete(STACK),
    )
    // Whichever went first would otherwise pay for the services' empty caches.
    const floor = new Floor(lab.cloud)
    await floor.delete(await floor.create(count))
    await comparison.run(rounds)
  })
  line('servers', `${count}`)
  line(`OpenTofu ${OPENTOFU_VERSION}`, `its provider is old (${PROVIDER_VERSION}) and waits fixed times`)
  const { samples } = comparison
  samples.print()
  for (const [action, target] of Object.entries(TARGETS))
    samples.ratio(`${action}: OpenTofu / operator`, `${action}: OpenTofu (s)`, `${action}: operator (s)`, target)
}
