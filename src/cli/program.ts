import { readFileSync } from 'node:fs'
import { Command } from 'commander'
import { namespaceName } from './options.ts'

type Verb = readonly [name: string, summary: string, load: () => Promise<{ declare(command: Command): void }>]

/** A command's file is loaded only when it is named, so that the program starts fast. */
const VERBS: Readonly<Record<string, readonly Verb[]>> = {
  'Templates (no cluster needed):': [
    ['validate', 'check a template and all that it includes', () => import('./commands/validate.ts')],
    ['manifest', 'print a HeatStack for a template', () => import('./commands/manifest.ts')],
    ['resource-type', 'list or show resource types', () => import('./commands/resource-type.ts')],
    ['template-version', 'list template versions', () => import('./commands/template-version.ts')],
  ],
  'Look at stacks:': [
    ['list', 'list stacks', () => import('./commands/list.ts')],
    ['show', 'show one stack', () => import('./commands/show.ts')],
    ['diagnose', 'say what went wrong, and the ways out', () => import('./commands/diagnose.ts')],
    ['tree', 'show the nested resources with their states', () => import('./commands/tree.ts')],
    ['graph', 'print the dependencies as Mermaid or DOT', () => import('./commands/graph.ts')],
    ['timeline', "chart where the last operation's time went", () => import('./commands/timeline.ts')],
    ['resource', 'list, show, signal or mark resources', () => import('./commands/resource.ts')],
    ['event', 'list or follow events', () => import('./commands/event.ts')],
    ['failures', 'list failed resources', () => import('./commands/failures.ts')],
    ['output', 'list or show outputs', () => import('./commands/output.ts')],
    ['template', "show a stack's template", () => import('./commands/template.ts')],
  ],
  'Change stacks:': [
    ['plan', 'show what local files would change', () => import('./commands/plan.ts')],
    ['create', 'create a stack', () => import('./commands/create.ts')],
    ['update', 'update a stack', () => import('./commands/update.ts')],
    ['delete', 'delete stacks and their resources', () => import('./commands/delete.ts')],
    ['abandon', 'delete a stack and keep its resources', () => import('./commands/abandon.ts')],
    ['approve', 'apply the plan that awaits approval', () => import('./commands/approve.ts')],
    ['retry', 'read the sources again and converge', () => import('./commands/retry.ts')],
    ['cancel', 'stop the running operation', () => import('./commands/cancel.ts')],
    ['rollback', 'go back to the last good revision', () => import('./commands/rollback.ts')],
    ['check', 'compare a stack with the cloud', () => import('./commands/check.ts')],
    ['suspend', "suspend a stack's resources", () => import('./commands/suspend.ts')],
    ['resume', "resume a stack's resources", () => import('./commands/resume.ts')],
    ['snapshot', 'take, list, restore or delete snapshots', () => import('./commands/snapshot.ts')],
    ['hook', 'list or clear waiting hooks', () => import('./commands/hook.ts')],
  ],
  'Move in:': [
    ['import', 'print a HeatStack that adopts a stack from Heat', () => import('./commands/import.ts')],
    ['export', 'print a HeatStack for what a project already holds', () => import('./commands/export.ts')],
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
  for (const [group, verbs] of Object.entries(VERBS)) {
    program.commandsGroup(group)
    for (const [name, summary, load] of verbs) {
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
