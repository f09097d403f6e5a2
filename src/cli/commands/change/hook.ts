import { type Command, Option } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { withCluster } from '../../actions/connect.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, withStackArgument, waitOption } from '../../options/options.ts'
import { table } from '../../terminal/layout.ts'
import { type ViewOptions, withListOptions } from '../../options/view-options.ts'
import { column, printList } from '../../terminal/columns.ts'
import { resourceNameColumn } from '../../terminal/resource-columns.ts'

const HOOKS = ['pre', 'post'].flatMap((when) => ['create', 'update', 'delete'].map((action) => `${when}-${action}`))
const flagOf = (hook: string): Option => new Option(`--${hook}`, `only ${hook} hooks`)

export function declare(command: Command): void {
  withListOptions(withStackArgument(command.command('list').alias('poll'), 'List the hooks that wait.')).action(list)
  const clearing = withStackArgument(command.command('clear'), 'Let resources pass the hooks that they wait at.')
    .argument('<resource...>', 'their paths; * stands for any part of a name')
    .addOption(waitOption())
    .action(clear)
  for (const hook of HOOKS) clearing.addOption(flagOf(hook))
}

async function list(stack: string, options: ViewOptions): Promise<void> {
  const { hooks = [] } = (await withCluster(options, (cluster) => cluster.get(stack))).status
  printList(options, hooks, [resourceNameColumn(), column('hook', ({ hook }) => hook)], (shown, width) => {
    const rows = shown.map(({ path, hook }) => [path, hook])
    return table(['RESOURCE', 'HOOK'], rows, width)
  })
}

function clear(stack: string, patterns: string[], options: ChangeOptions & Record<string, unknown>): Promise<void> {
  const kinds = HOOKS.filter((hook) => options[flagOf(hook).attributeName()] === true)
  return runRequestCommand(stack, options, ({ metadata, status: { hooks = [] } }) => {
    const waiting = hooks.filter(({ hook }) => kinds.length === 0 || kinds.includes(hook))
    const paths = patterns.flatMap((pattern) => {
      const found = waiting.filter(({ path }) => matches(pattern, path))
      if (found.length > 0) return found.map(({ path }) => path)
      const all = hooks.map(({ path, hook }) => `${path} (${hook})`).join(', ') || 'nothing'
      throw new UserError(`"${pattern}" is not waiting at such a hook. Waiting: ${all}`)
    })
    const expected = metadata.deletionTimestamp ? ({ gone: 'unless-it-fails' } as const) : {}
    return { name: 'clear-hook', subject: [...new Set(paths)].join(','), expected }
  })
}

function matches(pattern: string, path: string): boolean {
  const parts = pattern.split('*').map((part) => part.replaceAll(/[\\^$.+?()[\]{}|]/g, String.raw`\$&`))
  return new RegExp(`^${parts.join('[^/]*')}$`).test(path)
}
