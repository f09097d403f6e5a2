import { CloudChanged } from '../../engine/index.ts'
import { Reported } from '../../engine/model/failure-report.ts'
import { Failure } from '../../engine/model/failure.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { SourceError } from '../../sources/source-error.ts'
import { UserError } from '../user-error.ts'

/** What an error says is wrong with one stack, so that the others can still be checked. Throws any other error again. */
export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof TemplateError) return error.problems
  const isOfStack = [SourceError, UserError, Failure, Reported, CloudChanged].some((kind) => error instanceof kind)
  if (!isOfStack || !(error instanceof Error)) throw error
  return [{ message: error.message }]
}
