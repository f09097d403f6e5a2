import type { Command } from 'commander'
import { withCluster } from '../../actions/connect.ts'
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
  const { diagnoseStack } = await import('../../../client/diagnosis/diagnose.ts')
  const diagnosis = await withCluster(options, async (cluster) => diagnoseStack(cluster, await cluster.get(name)))
  if (output === 'markdown') printLines(diagnosisMarkdown(diagnosis, Date.now()))
  else printResult(output, diagnosis, (width) => diagnosisLines(diagnosis, Date.now(), width))
}
