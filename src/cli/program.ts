import { readFileSync } from 'node:fs'
import { Command } from 'commander'
import { namespaceName } from './options/options.ts'

type CommandEntry = readonly [name: string, summary: string, load: () => Promise<{ declare(command: Command): void }>]

/** A command's file is loaded only when it is named, so that the program starts fast. */
const COMMANDS: Readonly<Record<string, readonly CommandEntry[]>> = {
  'Templates (no cluster needed):': [
    ['validate', 'check a template and all that it includes', () => import('./commands/templates/validate.ts')],
    ['manifest', 'print a HeatStack for a template', () => import('./commands/templates/manifest.ts')],
    ['schema', 'print a JSON Schema for editors', () => import('./commands/templates/schema.ts')],
    ['resource-type', 'list or show resource types', () => import('./commands/templates/resource-type.ts')],
    ['template-version', 'list template versions', () => import('./commands/templates/template-version.ts')],
  ],
  'Look at stacks:': [
    ['list', 'list stacks', () => import('./commands/inspect/list.ts')],
    ['dashboard', 'open a web console on this machine', () => import('./commands/dashboard.ts')],
    ['show', 'show one stack', () => import('./commands/inspect/show.ts')],
    ['diagnose', 'say what went wrong, and the ways out', () => import('./commands/inspect/diagnose.ts')],
    ['tree', 'show the nested resources with their states', () => import('./commands/inspect/tree.ts')],
    ['graph', 'print the dependencies as Mermaid or DOT', () => import('./commands/inspect/graph.ts')],
    ['timeline', "chart where the last operation's time went", () => import('./commands/inspect/timeline.ts')],
    [
      'resource',
      'list, show, signal or mark resources, or print their metadata',
      () => import('./commands/inspect/resource.ts'),
    ],
    ['event', 'list or follow events', () => import('./commands/inspect/event.ts')],
    ['failures', 'list failed resources', () => import('./commands/inspect/failures.ts')],
    ['output', 'list or show outputs', () => import('./commands/inspect/output.ts')],
    ['template', "show a stack's template", () => import('./commands/inspect/template.ts')],
  ],
  'Change stacks:': [
    ['plan', 'show what local files would change', () => import('./commands/change/plan.ts')],
    ['create', 'create a stack', () => import('./commands/change/create.ts')],
    ['update', 'update a stack', () => import('./commands/change/update.ts')],
    ['delete', 'delete stacks and their resources', () => import('./commands/change/delete.ts')],
    ['abandon', 'delete a stack and keep its resources', () => import('./commands/change/abandon.ts')],
    ['move', 'take stacks to another namespace or cluster', () => import('./commands/change/move.ts')],
    ['approve', 'apply the plan that awaits approval', () => import('./commands/change/approve.ts')],
    ['retry', 'read the sources again and converge', () => import('./commands/change/retry.ts')],
    ['cancel', 'stop the running operation', () => import('./commands/change/cancel.ts')],
    ['rollback', 'go back to the last good revision', () => import('./commands/change/rollback.ts')],
    ['check', 'compare a stack with the cloud', () => import('./commands/change/check.ts')],
    ['suspend', "suspend a stack's resources", () => import('./commands/change/suspend.ts')],
    ['resume', "resume a stack's resources", () => import('./commands/change/resume.ts')],
    ['snapshot', 'take, list, restore or delete snapshots', () => import('./commands/change/snapshot.ts')],
    ['hook', 'list or clear waiting hooks', () => import('./commands/change/hook.ts')],
  ],
  'Move in:': [
    ['import', 'print a HeatStack that adopts a stack from Heat', () => import('./commands/migrate/import.ts')],
    ['export', 'print a HeatStack for what a project already holds', () => import('./commands/migrate/export.ts')],
  ],
  'Other:': [['completion', 'print a script for shell completion', () => import('./commands/completion.ts')]],
}

/** The program, with flags for those commands that `words` name. */
export async function programFor(words: readonly string[]): Promise<Command> {
  const program = new Command('kubectl heat')
    .description('Work with Heat templates and the HeatStacks that run them.')
    .version(packageVersion())
    .option('-n, --namespace <name>', "the namespace; by default the context's", namespaceName)
    .option('--context <name>', 'the kubeconfig context')
    .option('--kubeconfig <file>', 'the kubeconfig; by default as for kubectl')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .hook('preAction', (root, command) => {
      for (const [key, value] of Object.entries(root.opts())) command.setOptionValue(key, value)
    })
  for (const [group, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(group)
    for (const [name, summary, load] of entries) {
      const command = program.command(name).summary(summary)
      if (words.includes(name)) (await load()).declare(command)
    }
  }
  return program.helpCommand(true)
}

function packageVersion(): string {
  const text = readFileSync(new URL('../../package.json', import.meta.url), 'utf8')
  return (JSON.parse(text) as { version: string }).version
}
