import { type Command, Option } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { detailsIn, withCluster } from '../../actions/connect.ts'
import { depthOf } from '../../../client/paths.ts'
import { dependencyGraph, type GraphNode, readDependencyGraph } from '../../../client/inspect/dependency-graph.ts'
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
    nodes = await withCluster(options, async (cluster) => readDependencyGraph(cluster, await detailsIn(cluster, name)))
  else if (name === undefined && template !== undefined) nodes = await ofTemplate({ ...options, template })
  else throw new UserError('give either the name of a stack or --template')
  const shown = nodes.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  printLines(graphLines(shown, options.output, name !== undefined))
}

async function ofTemplate(options: InputOptions): Promise<GraphNode[]> {
  const [{ loadLocalInput }, { localStaticGraph }] = await Promise.all([
    import('../../files/load.ts'),
    import('../../files/validate.ts'),
  ])
  return dependencyGraph({ resources: [] }, localStaticGraph(await loadLocalInput(options, 'as-given')))
}
