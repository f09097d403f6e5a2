import type { Command } from 'commander'
import { describeProblem } from '../../hot/problem.ts'
import { type InputOptions, withInputOptions } from '../options.ts'

export function addValidate(program: Command): void {
  const command = program
    .command('validate')
    .summary('check a template and all that it includes')
    .description(
      'Check a template, its nested templates and its environments. Needs no cluster, cloud or parameter values.',
    )
  withInputOptions(command).action(validate)
}

async function validate(options: InputOptions): Promise<void> {
  const [{ gather }, { check }] = await Promise.all([import('../local/gather.ts'), import('../local/check.ts')])
  for (const warning of check(await gather(options, 'as-given'))) console.error(`warning: ${describeProblem(warning)}`)
  console.log(`${options.template} is valid`)
}
