import type { Command } from 'commander'
import type { Cluster, LiveStack } from '../cluster/cluster.ts'
import { onCluster } from '../cluster/connect.ts'
import { ask, post } from '../cluster/request.ts'
import { awaitRest } from '../cluster/wait.ts'
import { confirm } from '../confirm.ts'
import { type ChangeOptions, objectName, waitOption, yesOption } from '../options.ts'
import { note } from '../view/style.ts'

type Options = ChangeOptions & { readonly force?: boolean }

export function declare(command: Command): void {
  const more = (name: string, earlier: readonly string[] = []): string[] => [...earlier, objectName(name)]
  command
    .description('Delete stacks, and their resources in the cloud.')
    .argument('<stack...>', 'the names of the HeatStacks', more)
    .option('--force', 'delete what can be deleted, and leave the rest in the cloud')
    .addOption(waitOption())
    .addOption(yesOption())
    .action((names: string[], options: Options) => onCluster(options, (cluster) => remove(cluster, names, options)))
}

async function remove(cluster: Cluster, names: readonly string[], options: Options): Promise<void> {
  const stacks = await Promise.all([...new Set(names)].map((name) => cluster.get(name)))
  for (const { metadata, spec } of stacks) {
    if (spec.deletionPolicy === 'Abandon') note(`${metadata.name} has deletionPolicy Abandon, so its resources stay`)
  }
  const risk = options.force ? ' What cannot be deleted stays in the cloud, owned by no stack.' : ''
  await confirm(cluster, options, `Delete ${names.join(', ')}, with all resources?${risk}`)
  for (const stack of stacks) {
    await cluster.delete(stack)
    if (options.force || stack.status.stackStatus === 'DELETE_FAILED') await urge(cluster, stack, options)
    console.log(`${stack.metadata.name} is being deleted`)
  }
  if (!options.wait) return
  const gone = options.force ? 'whatever-happens' : 'unless-it-fails'
  for (const stack of stacks) await awaitRest(cluster, stack, { gone })
}

/** The stack may go at any moment, which is what was wanted. */
async function urge(cluster: Cluster, stack: LiveStack, { force }: Options): Promise<void> {
  try {
    await (force ? post(cluster, stack, { name: 'force-delete' }) : ask(cluster, stack, { name: 'retry' }))
  } catch (error) {
    if (await cluster.find(stack.metadata.name)) throw error
  }
}
