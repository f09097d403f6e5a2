import { STATUS_CODES } from 'node:http'

/** A refusal. `type` is the name of the exception that Heat would give, which clients read. */
export class ApiError extends Error {
  override readonly name = 'ApiError'
  readonly status: number
  readonly type: string

  constructor(status: number, type: string, message: string) {
    super(message)
    this.status = status
    this.type = type
  }

  get body(): object {
    const { status: code, type, message } = this
    return { code, title: STATUS_CODES[code], explanation: message, error: { type, message, traceback: null } }
  }
}

export const badRequest = (message: string): ApiError => new ApiError(400, 'HTTPBadRequest', message)
export const invalidStack = (message: string): ApiError => new ApiError(400, 'StackValidationFailed', message)
export const notSupported = (message: string): ApiError => new ApiError(400, 'NotSupported', message)
export const forbidden = (message: string): ApiError => new ApiError(403, 'Forbidden', message)
export const unavailable = (message: string): ApiError => new ApiError(503, 'HTTPServiceUnavailable', message)
export const tooManyRequests = (message: string): ApiError => new ApiError(429, 'HTTPTooManyRequests', message)

export function notFound(entity: string, name: string): ApiError {
  return new ApiError(404, 'EntityNotFound', `The ${entity} (${name}) could not be found.`)
}

export function resourceNotFound(resource: string, stack: string): ApiError {
  return new ApiError(404, 'ResourceNotFound', `The Resource (${resource}) could not be found in Stack ${stack}.`)
}

export function actionInProgress(stack: string, action: string): ApiError {
  return new ApiError(409, 'ActionInProgress', `Stack ${stack} already has an action (${action}) in progress.`)
}
