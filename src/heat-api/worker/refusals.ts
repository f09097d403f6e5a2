import { CloudChanged } from '../../engine/index.ts'
import { Reported } from '../../engine/model/failure-report.ts'
import { type Category, Failure } from '../../engine/model/failure.ts'
import { type Fault, TemplateError } from '../../hot/core/template-error.ts'
import { EncodingError } from '../../hot/value/encoding.ts'
import { SourceError } from '../../sources/source-error.ts'
import { ApiError, badRequest, forbidden, invalidStack, unavailable } from '../protocol/errors.ts'

/** The errors that clients tell apart by their type or their first words. */
function refusalFor(fault: Fault, message: string, path = ''): ApiError {
  switch (fault.kind) {
    case 'unknown-version':
      return new ApiError(400, 'InvalidTemplateVersion', `The template version is invalid: ${message}`)
    case 'immutable-parameter':
      return new ApiError(
        400,
        'ImmutableParameterModified',
        `The following parameters are immutable and may not be updated: ${fault.name}`,
      )
    case 'unknown-parameter': {
      const property = /^resources\.[^.]+\.properties\.[^.]+/.exec(path)?.[0]
      const frame = property ? `Property error: : ${property}: : ` : ''
      return invalidStack(`${frame}The Parameter (${fault.name}) was not provided.\n${message}`)
    }
    case 'unavailable-type':
      return new ApiError(400, 'ResourceTypeUnavailable', message)
    case 'lacks-parameter':
      return invalidStack(`Required property ${fault.name} for facade ${fault.type} missing in provider`)
    case 'lacks-output':
      return invalidStack(`Attribute ${fault.name} for facade ${fault.type} missing in provider`)
  }
}

function byCategory(category: Category, message: string): ApiError | undefined {
  if (category === 'Credentials') return forbidden(message)
  if (category === 'Transport' || category === 'Timeout') return unavailable(message)
  return category === 'Internal' ? undefined : invalidStack(message)
}

/** What an error of the engine means to the caller. Undefined for a fault of ours. */
export function toRefusal(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error
  if (error instanceof TemplateError) {
    const [first, ...others] = error.problems
    const fault = others.length === 0 || first?.fault?.kind === 'unavailable-type' ? first?.fault : undefined
    return fault ? refusalFor(fault, error.message, first?.place?.path) : invalidStack(error.message)
  }
  if (error instanceof Failure) return byCategory(error.category, error.message)
  if (error instanceof Reported) return byCategory(error.report.category, error.message)
  if (error instanceof SourceError) return badRequest(error.message)
  if (error instanceof EncodingError) return badRequest(`The template ${error.message}`)
  if (error instanceof CloudChanged) return forbidden(error.message)
  if (error instanceof DOMException && error.name === 'TimeoutError')
    return unavailable('The cloud did not answer in time.')
  return undefined
}
