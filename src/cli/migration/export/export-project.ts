import { writeFile } from 'node:fs/promises'
import type { CloudIdentity, Connection } from '../../../engine/model/desired-state.ts'
import type { StackInput } from '../../../hot/core/definition.ts'
import { describeProblem, TemplateError } from '../../../hot/core/template-error.ts'
import type { Cloud } from '../../../resources/cloud/cloud.ts'
import { UserError } from '../../../client/user-error.ts'
import { onCluster } from '../../actions/connect.ts'
import { ownersFinder } from '../../../client/cluster/object-owners.ts'
import { heatStackFor } from '../../../client/spec/manifest.ts'
import type { ClusterOptions } from '../../options/options.ts'
import { describeDrift, checkAdoptionByDryRun } from '../../../client/dry-run/adoption.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { note } from '../../terminal/style.ts'
import type { MigrationOptions } from '../../options/migration-options.ts'
import { amended, byPath, printObjects, warn } from '../manifest.ts'
import { visitCloud } from '../connect.ts'
import { Draft } from './template-builder.ts'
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

export function draftFrom(inventory: Inventory): Draft {
  const draft = new Draft(inventory)
  for (const [kind, noun] of NOUNS) for (const object of draft.all(kind)) draft.name(object, noun)
  for (const group of draft.all('security_groups')) if (!isDefault(group)) draft.name(group, 'security_group')
  nameLoadBalancers(draft)
  for (const port of standalonePorts(draft)) draft.name(port, 'port')
  const steps = [describeNetworks, describeSecurityGroups, describePorts, describeServers, describeLoadBalancers]
  for (const describe of steps) describe(draft)
  return draft
}

/** The template is worth having even if it needs an edit before it applies. */
async function troubles(
  name: string,
  input: StackInput,
  draft: Draft,
  connection: Connection<Cloud>,
): Promise<string[]> {
  const edit = 'edit the template before you apply it'
  try {
    const { obstacles, drift } = await checkAdoptionByDryRun(name, input, draft, connection)
    return [...[...obstacles].map(([path, reason]) => `${edit}: ${path}: ${reason}`), ...drift.map(describeDrift)]
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return error.problems.map((problem) => `${edit}: ${describeProblem(problem)}`)
  }
}

/** An export needs no cluster. Without one, markers are all that it goes by. */
async function heldInCluster(
  options: ClusterOptions,
  cloud: CloudIdentity,
  ids: ReadonlySet<string>,
): Promise<string[]> {
  try {
    const query = { cloud, ids, digests: new Set<string>(), queueing: true }
    return (await onCluster(options, (cluster) => ownersFinder(cluster)(query))).map(({ id }) => id)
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
    cluster ? heldInCluster(cluster, connection.identity, ids) : [],
  )
  const draft = draftFrom(inventory)
  const owned = inventory.omitted > 0 ? [`${inventory.omitted} objects that Heat or a HeatStack owns are left out`] : []
  if (draft.adopt.size === 0) throw new UserError([`project ${projectId} holds nothing to export`, ...owned].join('; '))
  const text = serialize(draft.template(`Exported from project ${projectId}.`), 'yaml')
  const input = { template: { path: 'template.yaml', text }, environments: [], files: [], parameters: new Map() }
  const warnings = [...owned, ...new Set(draft.warnings), ...(await troubles(name, input, draft, connection))]
  return { input, adopt: draft.adopt, warnings }
}

export async function exportProject(name: string, options: ExportOptions): Promise<void> {
  const { input, adopt, warnings } = await visitCloud(options, (connection) => readProject(name, connection, options))
  if (options.templateFile !== undefined) {
    await writeFile(options.templateFile, input.template.text, { flag: 'wx' }).catch((error: Error) => {
      throw new UserError(`--template-file: ${error.message}`)
    })
  }
  const manifest = amended(heatStackFor(name, input, options), options, { adopt: { resources: byPath(adopt) } })
  printObjects([manifest], options.output)
  warn(warnings)
  note(
    `once it is applied, deleting the HeatStack deletes all ${adopt.size} resources.\n` +
      "The template has neither the servers' user data nor the contents of any disk.",
  )
}
