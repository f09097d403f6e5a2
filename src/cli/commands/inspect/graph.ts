import { type Command, Option } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import { depthOf } from '../../../client/paths.ts'
import { phaseOf } from '../../../client/cluster/phase.ts'
import { dependencyGraph, type GraphNode } from '../../../client/inspect/dependency-graph.ts'
import {
  type ClusterOptions,
  depthOption,
  type InputOptions,
  objectName,
  withInputOptions,
} from '../../options/options.ts'
import { graphLines } from '../../terminal/graph.ts'
import { printLines } from '../../terminal/style.ts'

interface Options extends ClusterOptions, Partial<InputOptions> {
  readonly output: 'mermaid' | 'dot'
  readonly nestedDepth: number
}

export function declare(command: Command): void {
  withInputOptions(command, false)
    .description('Print the dependencies of a stack, with failures coloured, or of a local template.')
    .argument('[stack]', 'the name of the HeatStack', objectName)
    .addOption(depthOption(Infinity))
    .addOption(new Option('-o, --output <format>', 'the notation').choices(['mermaid', 'dot']).default('mermaid'))
    .action(graph)
}

async function graph(name: string | undefined, { template, ...options }: Options): Promise<void> {
  let nodes: GraphNode[]
  if (name !== undefined && template === undefined)
    nodes = await withCluster(options, (cluster) => ofStack(cluster, name))
  else if (name === undefined && template !== undefined) nodes = await ofTemplate({ ...options, template })
  else throw new UserError('give either the name of a stack or --template')
  const shown = nodes.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  printLines(graphLines(shown, options.output, name !== undefined))
}

async function ofStack(cluster: Cluster, name: string): Promise<GraphNode[]> {
  const details = await cluster.look(name)
  if (details.state && phaseOf(details) === 'done') return dependencyGraph(details)
  const [{ readInputIfAllowed: readWhatIsReadable }, { staticGraphOf }] = await Promise.all([
    import('../../../client/cluster/sources.ts'),
    import('../../../client/inspect/static-graph.ts'),
  ])
  const input = await readWhatIsReadable(cluster, details.spec)
  return dependencyGraph(details, input && staticGraphOf(input, details))
}

async function ofTemplate(options: InputOptions): Promise<GraphNode[]> {
  const [{ loadLocalInput: gather }, { validateLocalInput: check }, { staticGraphFrom: draw }] = await Promise.all([
    import('../../files/load.ts'),
    import('../../files/validate.ts'),
    import('../../../client/inspect/static-graph.ts'),
  ])
  return dependencyGraph({ resources: [] }, draw(check(await gather(options, 'as-given'))))
}
