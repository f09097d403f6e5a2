import type { Command } from 'commander'
import { keyOf } from '../../../kube/objects.ts'
import type { Cluster, LiveStack } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import { parentOf } from '../../../client/paths.ts'
import { condition } from '../../../client/cluster/phase.ts'
import { outputOption, type ReadOptions } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { printResult } from '../../terminal/present.ts'
import { note } from '../../terminal/style.ts'
import { duration } from '../../terminal/time.ts'

interface Options extends ReadOptions {
  readonly allNamespaces?: boolean
  readonly selector?: string
  readonly nested?: boolean
}

interface Row {
  readonly namespace: string
  readonly name: string
  readonly parent?: string
  readonly id?: string
  readonly status?: string
  readonly state?: string
  readonly progress?: string
  readonly created?: string
}

export function declare(command: Command): void {
  command
    .description('List stacks, abandoned ones too.')
    .option('-A, --all-namespaces', 'in every namespace')
    .option('-l, --selector <labels>', 'only those with these labels')
    .option('--nested', 'nested stacks too')
    .addOption(outputOption())
    .action((options: Options) => withCluster(options, (cluster) => list(cluster, options)))
}

async function list(cluster: Cluster, { allNamespaces, selector, nested, output }: Options): Promise<void> {
  const notes = new Set<string>()
  const stacks = await cluster.list(allNamespaces, selector)
  const groups = stacks.map(async (stack) => [rowOf(stack), ...(nested ? await nestedIn(cluster, stack, notes) : [])])
  const live = (await Promise.all(groups)).flat()
  // State has none of its HeatStack's labels.
  const rows = selector ? live : [...live, ...(await abandonedRows(cluster, allNamespaces, live))]
  for (const whyNoState of notes) note(whyNoState)
  if (rows.length === 0 && !output) return note(`no stacks${allNamespaces ? '' : ` in namespace ${cluster.namespace}`}`)
  const from = allNamespaces ? 0 : 1
  const cells = rows.map(({ namespace, name, status, state, progress, created }) =>
    [namespace, name, status, state, progress, created && duration(Date.now() - Date.parse(created))].slice(from),
  )
  printResult(output, rows, (width) =>
    table(['NAMESPACE', 'NAME', 'STATUS', 'STATE', 'DONE', 'AGE'].slice(from), cells, width),
  )
}

async function abandonedRows(
  cluster: Cluster,
  allNamespaces: boolean | undefined,
  live: readonly Row[],
): Promise<Row[]> {
  const { listAbandoned } = await import('../../../client/cluster/abandoned.ts')
  const abandoned = await listAbandoned(cluster.client, allNamespaces ? undefined : cluster.namespace)
  const taken = new Set(live.map(keyOf))
  return (abandoned ?? [])
    .filter((stack) => !taken.has(keyOf(stack)))
    .map((stack) => ({ ...stack, state: 'Abandoned' }))
}

function rowOf({ metadata: { namespace, name, creationTimestamp: created }, status }: LiveStack): Row {
  const { stackId: id, stackStatus, progress } = status
  return { namespace, name, id, status: stackStatus, state: condition(status, 'Ready')?.reason, progress, created }
}

async function nestedIn(cluster: Cluster, stack: LiveStack, notes: Set<string>): Promise<Row[]> {
  const { namespace, name } = stack.metadata
  const { resources, state, whyNoState } = await cluster.details(stack)
  if (whyNoState) notes.add(whyNoState)
  const parents = new Set(resources.map(({ path }) => parentOf(path)))
  return resources
    .filter(({ path }) => parents.has(path) || state?.at(path).at(-1)?.kind === 'composite')
    .map(({ path, status, physicalId }) => {
      const full = `${name}/${path}`
      return { namespace, name: full, parent: parentOf(full), id: physicalId, status }
    })
}
