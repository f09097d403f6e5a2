/** A mistake of the user's or a refusal from outside, printed as it is and without a stack trace. */
export class UserError extends Error {
  override readonly name = 'CliError'
}

/** Ends a command that has said all there is to say, with a code other than 0. */
export class Exit extends Error {
  override readonly name = 'Exit'
  readonly code: number

  constructor(code: number) {
    super(`exit code ${code}`)
    this.code = code
  }
}
