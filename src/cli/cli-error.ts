/** A mistake of the user's or a refusal from outside, printed as it is and without a stack trace. */
export class CliError extends Error {
  override readonly name = 'CliError'
}
