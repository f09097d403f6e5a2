import { OpenStackError } from '../http/error.ts'

/** One cloud's options under their clouds.yaml names, whichever form they came in. */
export interface CloudOptions {
  /** Where they are written, for messages. */
  readonly place: string
  /** Undefined if it is absent or empty. */
  get(name: string): string | undefined
  /** The option as its form spells it, such as `auth.password` or `OS_PASSWORD`. */
  spell(name: string): string
}

export function settingsError(place: string, problem: string, hint?: string): OpenStackError {
  return new OpenStackError('settings', `${place}: ${problem}`, { hint })
}

/** White space may be part of these, and so may a word such as `null`. */
export function isVerbatim(name: string): boolean {
  return name === 'password' || name === 'application_credential_secret'
}

/** A key made with `echo` or from a file ends in a line break that is no part of the value. */
export function withoutLineBreak(text: string): string {
  return text.replace(/(?:\r\n?|\n)$/, '')
}
