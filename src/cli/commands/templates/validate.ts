import type { Command } from 'commander'
import { describeProblem, type Problem } from '../../../hot/core/template-error.ts'
import { type InputOptions, withInputOptions } from '../../options/options.ts'
import { note } from '../../terminal/style.ts'

export function declare(command: Command): void {
  withInputOptions(command)
    .description(
      'Check a template, its nested templates and its environments. Needs no cluster, cloud or parameter values.',
    )
    .action(validate)
}

async function validate(options: InputOptions): Promise<void> {
  const [{ loadLocalInput }, { validateLocalInput }, { deepNesting, lint }] = await Promise.all([
    import('../../files/load.ts'),
    import('../../files/validate.ts'),
    import('../../lint/lint.ts'),
  ])
  const warn = (problem: Problem): void => note(describeProblem(problem), 'warning')
  const input = await loadLocalInput(options, 'as-given')
  lint(input).forEach(warn)
  const validated = validateLocalInput(input)
  validated.warnings.forEach(warn)
  deepNesting(validated).forEach(warn)
  console.log(`${options.template} is valid`)
}
