import type { Command } from 'commander'
import type { Cluster } from '../../../client/cluster/cluster.ts'
import { withCluster } from '../../actions/connect.ts'
import { diagnose, type DiagnosisSources } from '../../../client/diagnosis/diagnose.ts'
import { diagnosisLines, diagnosisMarkdown } from '../../terminal/diagnosis.ts'
import { type ClusterOptions, withStackArgument, outputOption } from '../../options/options.ts'
import type { Format } from '../../../client/text/serialize.ts'
import { printResult } from '../../terminal/present.ts'
import { printLines } from '../../terminal/style.ts'

export function declare(command: Command): void {
  withStackArgument(command, 'Say why a stack has failed or what it waits for, and give the ways out as commands.')
    .addOption(outputOption('markdown'))
    .action(report)
}

async function report(
  name: string,
  { output, ...options }: ClusterOptions & { output?: Format | 'markdown' },
): Promise<void> {
  const diagnosis = diagnose(await withCluster(options, (cluster) => collect(cluster, name)))
  if (output === 'markdown') printLines(diagnosisMarkdown(diagnosis, Date.now()))
  else printResult(output, diagnosis, (width) => diagnosisLines(diagnosis, Date.now(), width))
}

async function collect(cluster: Cluster, name: string): Promise<DiagnosisSources> {
  const details = await cluster.details(await cluster.get(name))
  const { kubectlFlags } = cluster
  if (details.state && details.status.conditions?.some(({ reason }) => reason === 'Succeeded'))
    return { details, kubectlFlags }
  const [{ readInputIfAllowed: readWhatIsReadable }, { staticGraphOf }] = await Promise.all([
    import('../../../client/cluster/sources.ts'),
    import('../../../client/inspect/static-graph.ts'),
  ])
  const input = await readWhatIsReadable(cluster, details.spec)
  return { details, kubectlFlags, input, staticGraph: input && staticGraphOf(input, details) }
}
