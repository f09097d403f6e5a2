/** A mistake of the user's or a refusal from outside. Its message is shown as it is, without a stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError'
}
