import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { onCluster } from '../../actions/connect.ts'
import { diagnose, type Evidence } from '../../../client/diagnosis/diagnose.ts'
import { diagnosisLines, diagnosisMarkdown } from '../../terminal/diagnosis.ts'
import { type ClusterOptions, onStack, outputOption } from '../../options/options.ts'
import type { Format } from '../../../client/text/serialize.ts'
import { present } from '../../terminal/present.ts'
import { printLines } from '../../terminal/style.ts'

export function declare(command: Command): void {
  onStack(command, 'Say why a stack has failed or what it waits for, and give the ways out as commands.')
    .addOption(outputOption('markdown'))
    .action(report)
}

async function report(
  name: string,
  { output, ...options }: ClusterOptions & { output?: Format | 'markdown' },
): Promise<void> {
  const diagnosis = diagnose(await onCluster(options, (cluster) => collect(cluster, name)))
  if (output === 'markdown') printLines(diagnosisMarkdown(diagnosis, Date.now()))
  else present(output, diagnosis, (width) => diagnosisLines(diagnosis, Date.now(), width))
}

async function collect(cluster: Cluster, name: string): Promise<Evidence> {
  const picture = await cluster.picture(await cluster.get(name))
  const { target } = cluster
  if (picture.state && picture.status.conditions?.some(({ reason }) => reason === 'Succeeded'))
    return { picture, target }
  const [{ readWhatIsReadable }, { staticGraphOf }] = await Promise.all([
    import('../../../client/cluster/sources.ts'),
    import('../../../client/inspect/static-graph.ts'),
  ])
  const input = await readWhatIsReadable(cluster, picture.spec)
  return { picture, target, input, blueprint: input && staticGraphOf(input, picture) }
}
