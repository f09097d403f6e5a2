import type { StackInput } from '../../hot/core/definition.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { loadLocalInput } from '../files/load.ts'
import { validateLocalInput } from '../files/validate.ts'
import type { InputOptions } from '../options/options.ts'
import { deepNesting, lint } from './lint.ts'
import type { Verdict } from './verdict.ts'

export function templateVerdict(options: InputOptions): Promise<Verdict> {
  return inputVerdict(() => loadLocalInput(options, 'as-given'))
}

export async function inputVerdict(load: () => Promise<StackInput>): Promise<Verdict> {
  let warnings: Problem[] = []
  try {
    const input = await load()
    warnings = lint(input)
    const validated = validateLocalInput(input)
    return { errors: [], warnings: [...warnings, ...validated.warnings, ...deepNesting(validated)] }
  } catch (error) {
    if (error instanceof TemplateError) return { errors: error.problems, warnings }
    throw error
  }
}
