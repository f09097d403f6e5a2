import { writeFile } from 'node:fs/promises'
import type { CloudIdentity, Connection } from '../../../engine/model/desired-state.ts'
import type { StackInput } from '../../../hot/core/definition.ts'
import { describeProblem, TemplateError } from '../../../hot/core/template-error.ts'
import type { Cloud } from '../../../resources/cloud/cloud.ts'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import { ownersFinder } from '../../../client/cluster/object-owners.ts'
import { heatStackFor } from '../../../client/spec/manifest.ts'
import type { ClusterOptions } from '../../options/options.ts'
import { describeDrift, checkAdoption } from '../../../client/plan/check-adoption.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { note, warn } from '../../terminal/style.ts'
import type { MigrationOptions } from '../../options/migration-options.ts'
import { sortedByPath } from '../../../client/paths.ts'
import { printObjects } from '../../terminal/present.ts'
import { withSpecFields } from '../manifest.ts'
import { withCloud } from '../connect.ts'
import { TemplateBuilder } from './template-builder.ts'
import { type Inventory, takeInventory } from './inventory.ts'
import { describeLoadBalancers, nameLoadBalancers } from './load-balancers.ts'
import { describeNetworks } from './networks.ts'
import { describePorts, standalonePorts } from './ports.ts'
import { describeSecurityGroups, isDefault } from './security-groups.ts'
import { describeServers } from './servers.ts'

export interface ExportOptions extends MigrationOptions {
  readonly templateFile?: string
}

interface Exported {
  readonly input: StackInput
  readonly adopt: ReadonlyMap<string, string>
  readonly warnings: readonly string[]
}

const NOUNS = [
  ['servers', 'server'],
  ['networks', 'network'],
  ['subnets', 'subnet'],
  ['routers', 'router'],
  ['volumes', 'volume'],
  ['server_groups', 'server_group'],
  ['floatingips', 'floating_ip'],
] as const

export function buildTemplate(inventory: Inventory): TemplateBuilder {
  const builder = new TemplateBuilder(inventory)
  for (const [kind, noun] of NOUNS) for (const object of builder.all(kind)) builder.include(object, noun)
  for (const group of builder.all('security_groups')) if (!isDefault(group)) builder.include(group, 'security_group')
  nameLoadBalancers(builder)
  for (const port of standalonePorts(builder)) builder.include(port, 'port')
  const steps = [describeNetworks, describeSecurityGroups, describePorts, describeServers, describeLoadBalancers]
  for (const describe of steps) describe(builder)
  return builder
}

/** What would stop the adoption is only a warning, since the user can edit the template. */
async function adoptionWarnings(
  name: string,
  input: StackInput,
  builder: TemplateBuilder,
  connection: Connection<Cloud>,
): Promise<string[]> {
  const edit = 'edit the template before you apply it'
  try {
    const { problems, drift } = await checkAdoption(name, input, builder, connection)
    return [...[...problems].map(([path, reason]) => `${edit}: ${path}: ${reason}`), ...drift.map(describeDrift)]
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return error.problems.map((problem) => `${edit}: ${describeProblem(problem)}`)
  }
}

/** An export needs no cluster. Without one, only markers show which objects a HeatStack owns. */
async function ownedInCluster(
  options: ClusterOptions,
  cloud: CloudIdentity,
  ids: ReadonlySet<string>,
): Promise<string[]> {
  try {
    const query = { cloud, ids, digests: new Set<string>(), queueing: true }
    return (await withCluster(options, (cluster) => ownersFinder(cluster)(query))).map(({ id }) => id)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    note(`the cluster was not asked what its HeatStacks hold: ${error.message}`)
    return []
  }
}

export async function readProject(
  name: string,
  connection: Connection<Cloud>,
  cluster?: ClusterOptions,
): Promise<Exported> {
  const { projectId } = connection.identity
  const inventory = await takeInventory(connection.cloud, async (ids) =>
    cluster ? ownedInCluster(cluster, connection.identity, ids) : [],
  )
  const builder = buildTemplate(inventory)
  const owned = inventory.omitted > 0 ? [`${inventory.omitted} objects that Heat or a HeatStack owns are left out`] : []
  if (builder.adopt.size === 0)
    throw new UserError([`project ${projectId} holds nothing to export`, ...owned].join('; '))
  const text = serialize(builder.template(`Exported from project ${projectId}.`), 'yaml')
  const input = { template: { path: 'template.yaml', text }, environments: [], files: [], parameters: new Map() }
  const warnings = [
    ...owned,
    ...new Set(builder.warnings),
    ...(await adoptionWarnings(name, input, builder, connection)),
  ]
  return { input, adopt: builder.adopt, warnings }
}

export async function exportProject(name: string, options: ExportOptions): Promise<void> {
  const { input, adopt, warnings } = await withCloud(options, (connection) => readProject(name, connection, options))
  if (options.templateFile !== undefined) {
    await writeFile(options.templateFile, input.template.text, { flag: 'wx' }).catch((error: Error) => {
      throw new UserError(`--template-file: ${error.message}`)
    })
  }
  const manifest = withSpecFields(heatStackFor(name, input, options), options, {
    adopt: { resources: sortedByPath(adopt) },
  })
  printObjects([manifest], options.output)
  for (const warning of warnings) warn(warning)
  note(
    `once it is applied, deleting the HeatStack deletes all ${adopt.size} resources.\n` +
      "The template has neither the servers' user data nor the contents of any disk.",
  )
}
