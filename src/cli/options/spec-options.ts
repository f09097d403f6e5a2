import { type Command, InvalidArgumentError, Option } from 'commander'
import { DURATION } from '../../api/duration.ts'
import type { SpecEdit } from '../../client/spec/edit-spec.ts'
import { append, type ChangeOptions, type InputOptions, objectName, withInputOptions } from './options.ts'

/** The flags that make a spec, or change one. */
export interface SpecOptions extends ChangeOptions, Partial<InputOptions>, SpecEdit {
  readonly dryRun?: boolean
}

export function withSpecOptions(command: Command, { isUpdate }: { readonly isUpdate: boolean }): Command {
  withInputOptions(command, !isUpdate)
    .option('--secret-parameter <key=secret/key>', 'a parameter whose value is in a Secret; repeat for more', append)
    .option('--cloud-secret <name>', 'the Secret with clouds.yaml or OS_* variables', objectName)
    .option('--cloud <name>', 'the entry in clouds.yaml, if it has several')
    .addOption(new Option('--enable-rollback', 'roll back when an operation fails').conflicts('disableRollback'))
    .option('--disable-rollback', 'leave a failed operation as it is')
    .option('--timeout <minutes>', 'the limit for one operation: minutes, or a duration such as 90s', timeoutOf)
  if (!isUpdate) return command
  return command
    .option('--existing', "keep the stack's template, environments and parameters, and add to them")
    .option('--clear-parameter <key>', 'drop a value that the stack has, so that the default applies', append)
}

export function timeoutOf(value: string): string {
  const text = /^\d+$/.test(value) ? `${value}m` : value
  if (DURATION.test(text) && /[1-9]/.test(text)) return text
  throw new InvalidArgumentError('Give a number of minutes, or a duration such as 90s or 1h30m.')
}
