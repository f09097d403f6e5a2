import { writeFile } from 'node:fs/promises'
import type { Command } from 'commander'
import { CliError } from '../cli-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { onCluster } from '../cluster/connect.ts'
import type { Picture } from '../cluster/picture.ts'
import { awaitRest } from '../cluster/wait.ts'
import { confirm } from '../confirm.ts'
import { type ChangeOptions, onStack, outputOption, type ReadOptions, waitOption, yesOption } from '../options.ts'
import { serialize } from '../serialize.ts'

type Options = ChangeOptions & ReadOptions & { readonly outputFile?: string }

export function declare(command: Command): void {
  onStack(command, 'Delete the HeatStack and leave its resources in the cloud. Prints their ids as a spec.adopt.')
    .option('--output-file <file>', 'write the ids there instead')
    .addOption(outputOption())
    .addOption(waitOption())
    .addOption(yesOption())
    .action((name: string, options: Options) => onCluster(options, (cluster) => abandon(cluster, name, options)))
}

async function abandon(cluster: Cluster, name: string, options: Options): Promise<void> {
  const picture = await cluster.look(name)
  await confirm(
    cluster,
    options,
    `Abandon ${name}? Its resources stay, but its state, with any generated secrets, is deleted.`,
  )
  const text = serialize({ adopt: { resources: Object.fromEntries(cloudIds(picture)) } }, options.output ?? 'yaml')
  if (options.outputFile === undefined) process.stdout.write(text)
  else {
    await writeFile(options.outputFile, text).catch((error: Error) => {
      throw new CliError(`nothing was abandoned: ${error.message}`)
    })
  }
  await cluster.patch(picture, { deletionPolicy: 'Abandon' })
  await cluster.delete(picture)
  if (options.wait) await awaitRest(cluster, picture, { gone: 'whatever-happens', quiet: true })
}

function cloudIds({ resources, state }: Picture): [path: string, id: string][] {
  return resources.flatMap(({ path, physicalId }): [string, string][] => {
    const instance = state?.at(path).at(-1)
    const adoptable = !instance || (instance.kind === 'object' && instance.ownership !== 'external')
    return physicalId !== undefined && adoptable ? [[path, physicalId]] : []
  })
}
