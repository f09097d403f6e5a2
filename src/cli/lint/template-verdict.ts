import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { loadLocalInput } from '../files/load.ts'
import { validateLocalInput } from '../files/validate.ts'
import type { InputOptions } from '../options/options.ts'
import { deepNesting, lint } from './lint.ts'
import type { Verdict } from './verdict.ts'

export async function templateVerdict(options: InputOptions): Promise<Verdict> {
  let warnings: Problem[] = []
  try {
    const input = await loadLocalInput(options, 'as-given')
    warnings = lint(input)
    const validated = validateLocalInput(input)
    return { errors: [], warnings: [...warnings, ...validated.warnings, ...deepNesting(validated)] }
  } catch (error) {
    if (error instanceof TemplateError) return { errors: error.problems, warnings }
    throw error
  }
}
