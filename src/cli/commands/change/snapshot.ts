import type { Command } from 'commander'
import { deleteSnapshotQuestion, restoreQuestion } from '../../../client/change/questions.ts'
import { UserError } from '../../../client/user-error.ts'
import { fetchDetails, withCluster } from '../../actions/connect.ts'
import { runRequestCommand } from '../../actions/request.ts'
import { type ChangeOptions, snapshotName, withStackArgument, waitOption, yesOption } from '../../options/options.ts'
import { fields, table } from '../../terminal/layout.ts'
import { type ViewOptions, withListOptions, withShowOptions } from '../../options/view-options.ts'
import { type Column, column, keyColumns, printList, printOne, statusColumns } from '../../terminal/columns.ts'

type Snapshot = Readonly<Record<'name' | 'status' | 'time', string>>

const COLUMNS: readonly Column<Snapshot>[] = [
  column(['name', 'id'], ({ name }) => name),
  ...statusColumns<Snapshot>('status', ({ status }) => status),
  column(['creation_time', 'time'], ({ time }) => time),
]

export function declare(command: Command): void {
  const onSnapshot = (subcommand: string, description: string): Command =>
    withStackArgument(command.command(subcommand), description).argument(
      '<snapshot>',
      'the name of the snapshot',
      snapshotName,
    )
  withStackArgument(command.command('create'), 'Take a snapshot.')
    .option('--name <name>', 'its name; by default the time', snapshotName)
    .addOption(waitOption())
    .action(create)
  withListOptions(withStackArgument(command.command('list'), 'List the snapshots.')).action(list)
  withShowOptions(onSnapshot('show', 'Show what a snapshot holds.')).action(show)
  onSnapshot('restore', 'Go back to a snapshot.').addOption(waitOption()).addOption(yesOption()).action(restore)
  onSnapshot('delete', 'Delete a snapshot.').addOption(waitOption()).addOption(yesOption()).action(remove)
}

function create(stack: string, options: ChangeOptions & { readonly name?: string }): Promise<void> {
  const subject = options.name ?? new Date().toISOString().replaceAll(/[-:]|\.\d+/g, '')
  return runRequestCommand(stack, options, { name: 'snapshot', subject, expected: { status: 'SNAPSHOT_COMPLETE' } })
}

function restore(stack: string, subject: string, options: ChangeOptions): Promise<void> {
  const question = restoreQuestion(stack, subject)
  return runRequestCommand(stack, options, {
    name: 'restore',
    subject,
    question,
    mayNeedApproval: true,
    expected: { status: 'RESTORE_COMPLETE' },
  })
}

function remove(stack: string, subject: string, options: ChangeOptions): Promise<void> {
  const question = deleteSnapshotQuestion(stack, subject)
  const expected = { status: 'SNAPSHOT_COMPLETE' }
  return runRequestCommand(stack, options, { name: 'delete-snapshot', subject, question, expected })
}

async function list(stack: string, options: ViewOptions): Promise<void> {
  const { snapshots = [] } = (await withCluster(options, (cluster) => cluster.get(stack))).status
  printList(options, snapshots, COLUMNS, (shown, width) => {
    const rows = shown.map(({ name, status, time }) => [name, status, time])
    return table(['NAME', 'STATUS', 'TIME'], rows, width)
  })
}

async function show(stack: string, name: string, options: ViewOptions): Promise<void> {
  const { status, state } = await fetchDetails(stack, options)
  const snapshot = status.snapshots?.find((each) => each.name === name)
  if (!snapshot) throw new UserError(`${stack} has no snapshot "${name}"`)
  const stored = state?.snapshots().find((each) => each.name === name)
  const resources = stored?.paths
  const data = { ...snapshot, revision: stored?.revision, resources }
  printOne(options, data, [...COLUMNS, ...keyColumns<typeof data>(['revision', 'resources'])], (width) =>
    fields(Object.entries({ ...data, resources: resources && (resources.join(', ') || 'none') }), width),
  )
}
