import { type Command, Option } from 'commander'
import { CliError } from '../cli-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { onCluster } from '../cluster/connect.ts'
import { depthOf } from '../cluster/paths.ts'
import { phaseOf } from '../cluster/standing.ts'
import { dependencyGraph, type GraphNode } from '../dependency-graph.ts'
import { type ClusterOptions, depthOption, type InputOptions, objectName, withInputOptions } from '../options.ts'
import { graphLines } from '../view/graph.ts'
import { printLines } from '../view/style.ts'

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
    nodes = await onCluster(options, (cluster) => ofStack(cluster, name))
  else if (name === undefined && template !== undefined) nodes = await ofTemplate({ ...options, template })
  else throw new CliError('give either the name of a stack or --template')
  const shown = nodes.filter(({ path }) => depthOf(path) <= options.nestedDepth)
  printLines(graphLines(shown, options.output, name !== undefined))
}

async function ofStack(cluster: Cluster, name: string): Promise<GraphNode[]> {
  const picture = await cluster.look(name)
  if (picture.state && phaseOf(picture) === 'done') return dependencyGraph(picture)
  const [{ readWhatIsReadable }, { blueprintOf }] = await Promise.all([
    import('../cluster/sources.ts'),
    import('../local/blueprint.ts'),
  ])
  const input = await readWhatIsReadable(cluster, picture.spec)
  return dependencyGraph(picture, input && blueprintOf(input, picture))
}

async function ofTemplate(options: InputOptions): Promise<GraphNode[]> {
  const [{ gather }, { check }, { draw }] = await Promise.all([
    import('../local/gather.ts'),
    import('../local/check.ts'),
    import('../local/blueprint.ts'),
  ])
  return dependencyGraph({ resources: [] }, draw(check(await gather(options, 'as-given'))))
}
