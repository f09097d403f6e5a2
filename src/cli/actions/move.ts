import { takesSignals } from '../../engine/index.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import { type MoveOutcome, performMove } from '../../client/move/perform.ts'
import { type PreparedMove, prepareMove } from '../../client/move/prepare.ts'
import { placeOf } from '../../client/move/stack-move.ts'
import { kubectl } from '../../client/text/shell.ts'
import { UserError } from '../../client/user-error.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { ChangeOptions } from '../options/options.ts'
import { confirm } from '../terminal/confirm.ts'
import { Exit } from '../terminal/exit.ts'
import { note } from '../terminal/style.ts'
import { withCluster } from './connect.ts'

const NEEDS_PERSON = 2

export interface MoveFlags extends ChangeOptions {
  readonly toNamespace?: string
  readonly toContext?: string
  readonly toKubeconfig?: string
  readonly dryRun?: boolean
}

function noteEffects({ stacks, copies }: PreparedMove, sameCluster: boolean): void {
  if (copies.length > 0) note(`to be copied: ${copies.map(({ kind, name }) => `${kind} ${name}`).join(', ')}`)
  for (const { name, from } of stacks) {
    if (from.live?.spec.outputsTo)
      note(`the outputs of ${name} will be written in the new namespace, and no longer in this one`)
    if (!takesSignals(from.documents, catalogue)) continue
    const condition = sameCluster
      ? 'if the operator that answers them also watches the new namespace'
      : "only once their host leads to the new cluster's operator, which needs the same --signal-url"
    note(`${name} keeps its signal URLs. They work ${condition}.`)
  }
}

function describe(name: string, outcome: MoveOutcome, target: Cluster): string {
  const place = placeOf(target)
  switch (outcome.kind) {
    case 'moved':
      return `${name} has moved to ${place}`
    case 'awaits-heatstack':
      return (
        `${name} has stopped here, and its state is in ${place}. Now put its HeatStack there, by a commit that ` +
        'moves it if it comes from Git, and then run this command again.'
      )
    case 'awaits-prune':
      return `${name} runs in ${place}. Let ${outcome.tool} prune the old HeatStack, which deletes nothing in the cloud, and then run this command again.`
    case 'paused':
      return (
        `${name} has moved to ${place}, but stays paused: its input there is not ready or not the same. Look with ` +
        `\`${kubectl(target.kubectlFlags, 'heat', 'diagnose', name)}\`, and then set spec.paused to false.`
      )
  }
}

async function move(source: Cluster, target: Cluster, names: readonly string[], options: MoveFlags): Promise<void> {
  const prepared = await prepareMove(source, target, names)
  noteEffects(prepared, options.toContext === undefined && options.toKubeconfig === undefined)
  if (options.dryRun) return console.log(`${names.join(', ')} can move to ${placeOf(target)}`)
  await confirm(source, options, `Move ${names.join(', ')} to ${placeOf(target)}?`)
  let finished = true
  for await (const [name, outcome] of performMove(prepared)) {
    console.log(describe(name, outcome, target))
    finished &&= outcome.kind === 'moved'
  }
  if (!finished) throw new Exit(NEEDS_PERSON)
}

export async function runMove(names: readonly string[], options: MoveFlags): Promise<void> {
  const { toNamespace, toContext, toKubeconfig } = options
  if ([toNamespace, toContext, toKubeconfig].includes('')) throw new UserError('a --to-* flag is empty')
  if ((toNamespace ?? toContext ?? toKubeconfig) === undefined) {
    throw new UserError('say where to, with --to-namespace, --to-context or --to-kubeconfig')
  }
  await withCluster(options, async (source) => {
    // From here on, a connection that fails is reported as the target's.
    await source.list()
    const destination = {
      namespace: toNamespace ?? source.namespace,
      context: toContext ?? (toKubeconfig === undefined ? options.context : undefined),
      kubeconfig: toKubeconfig ?? options.kubeconfig,
    }
    await withCluster(destination, (target) => move(source, target, names, options))
  })
}
