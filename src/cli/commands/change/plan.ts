import { type Command, InvalidArgumentError } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import type { PlanOptions } from '../../actions/plan.ts'
import { namesManifests, withManifestOptions } from '../../options/manifest-options.ts'
import { objectName, outputOption } from '../../options/options.ts'
import { withSpecOptions } from '../../options/spec-options.ts'
import { Exit } from '../../terminal/exit.ts'

const EXIT_CODES = { none: 0, invalid: 1, harmless: 2, destructive: 3, unknown: 4 }
const REQUIREMENT = String.raw`\s*(!?\s*[\w./-]+|[\w./-]+\s*(==?|!=|<|>)\s*[\w.-]*|[\w./-]+\s+(in|notin)\s*\([\w.,\s-]*\))\s*`

export function declare(command: Command): void {
  command
    .description(
      'Show what applying manifests would do, or what create or update would do with these flags, and change nothing. ' +
        'Exits with 0 for no changes, 2 for changes, 3 if any is destructive, 4 if it lacks the access to tell, and 1 on an error.',
    )
    .argument('[stack]', 'the name of the HeatStack; with -f or -k, the only one to show', objectName)
  withManifestOptions(withSpecOptions(command, { isUpdate: true }))
    .option(
      '-l, --selector <labels>',
      'with -f or -k, live stacks with these labels are pruned if the manifests lack them',
      selector,
    )
    .option('--application <name>', 'the same for those that this Argo CD application or Flux object tracks')
    .option('--no-prune', 'the manifests are only a part of their application, so nothing is pruned')
    .addOption(outputOption('markdown'))
    .action(plan)
}

function selector(value: string): string {
  if (new RegExp(`^${REQUIREMENT}(,${REQUIREMENT})*$`).test(value)) return value
  throw new InvalidArgumentError('Give a label selector, such as app=shop.')
}

async function plan(name: string | undefined, options: PlanOptions): Promise<void> {
  const isScoped = options.selector !== undefined || options.application !== undefined
  if (isScoped && !options.prune) throw new UserError('--no-prune cannot be used with --selector or --application')
  const severity = await (namesManifests(options) ? planManifests(name, options) : planFlags(name, isScoped, options))
  if (severity !== 'none') throw new Exit(EXIT_CODES[severity])
}

async function planManifests(name: string | undefined, options: PlanOptions): Promise<keyof typeof EXIT_CODES> {
  return (await import('../../actions/plan-manifests.ts')).printManifestsPlan(name, options)
}

async function planFlags(
  name: string | undefined,
  isScoped: boolean,
  options: PlanOptions,
): Promise<keyof typeof EXIT_CODES> {
  if (name === undefined) throw new UserError("give a stack's name, or manifests with -f or -k")
  if (isScoped || !options.prune || options.recursive || options.source)
    throw new UserError('--selector, --application, --no-prune, --recursive and --source need -f or -k')
  const { printPlan } = await import('../../actions/plan.ts')
  return withCluster(options, async (cluster) => {
    return printPlan(cluster, name, await (options.existing ? cluster.get(name) : cluster.find(name)), options)
  })
}
