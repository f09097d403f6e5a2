import type { Command } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import { describeProblem, type Problem } from '../../../hot/core/template-error.ts'
import type { Verdict } from '../../lint/verdict.ts'
import { type ManifestOptions, namesManifests, withManifestOptions } from '../../options/manifest-options.ts'
import { type InputOptions, outputOption, type ReadOptions, withInputOptions } from '../../options/options.ts'
import { Exit } from '../../terminal/exit.ts'
import { note, printToStderr } from '../../terminal/style.ts'

type Options = Partial<InputOptions> & ManifestOptions & ReadOptions & { readonly strict?: boolean }

export function declare(command: Command): void {
  withManifestOptions(withInputOptions(command, false))
    .description(
      'Check a template, its nested templates and its environments, or the HeatStacks in manifests with all that they read. ' +
        'Needs no cluster or cloud, and with --template no parameter values.',
    )
    .option('--strict', 'fail on warnings too')
    .addOption(outputOption())
    .action(validate)
}

async function verdictsFor(options: Options): Promise<Verdict[]> {
  if (namesManifests(options)) return (await import('../../lint/manifest-verdicts.ts')).manifestVerdicts(options)
  const { template } = options
  if (template === undefined) throw new UserError('give a template with --template, or manifests with -f or -k')
  if (options.recursive || options.source) throw new UserError('--recursive and --source need -f or -k')
  return [await (await import('../../lint/template-verdict.ts')).templateVerdict({ ...options, template })]
}

async function validate(options: Options): Promise<void> {
  const { output, strict = false } = options
  const verdicts = await verdictsFor(options).catch((error: unknown): Verdict[] => {
    if (!output || !(error instanceof UserError)) throw error
    return [{ errors: [{ message: error.message }], warnings: [] }]
  })
  const passes = ({ errors, warnings }: Verdict): boolean => errors.length === 0 && !(strict && warnings.length > 0)
  const valid = verdicts.every(passes)
  if (output) {
    const listed = (kind: 'errors' | 'warnings'): object[] =>
      verdicts.flatMap(({ stack, [kind]: problems }) =>
        problems.map(({ place, message }) => ({ stack, ...place, message })),
      )
    const stacks = verdicts.flatMap((each) =>
      each.stack ? { stack: each.stack, valid: passes(each), leftOut: each.leftOut } : [],
    )
    const report = {
      valid,
      errors: listed('errors'),
      warnings: listed('warnings'),
      ...(namesManifests(options) && { stacks }),
    }
    process.stdout.write((await import('../../../client/text/serialize.ts')).serialize(report, output))
  } else
    for (const verdict of verdicts)
      print(verdict, passes(verdict), verdict.stack ? `HeatStack ${verdict.stack}` : options.template)
  if (!valid) throw new Exit(1)
}

function print({ stack, errors, warnings, leftOut = [] }: Verdict, passes: boolean, subject = ''): void {
  const line = (problem: Problem): string => (stack ? `${stack}: ` : '') + describeProblem(problem)
  for (const message of leftOut) note(line({ message }))
  for (const warning of warnings) note(line(warning), 'warning')
  for (const error of errors) printToStderr(`error: ${line(error)}`)
  if (passes) console.log(`${subject} is valid`)
  else if (errors.length === 0) printToStderr(`error: ${subject} has warnings, which --strict does not allow`)
}
