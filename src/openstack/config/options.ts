import { OpenStackError } from '../http/error.ts'

/** One cloud's options under their clouds.yaml names, whichever form they came in. */
export interface CloudOptions {
  /** Where they are written, for messages. */
  readonly place: string
  /** Undefined if it is absent or empty. A list of texts is joined with commas where the option may be a list. */
  get(name: string): string | undefined
  /** The options that may have a value for `get`. */
  names(): string[]
  /** The option as its form spells it, such as `auth.password` or `OS_PASSWORD`. */
  spell(name: string): string
}

export function settingsError(place: string, problem: string, hint?: string): OpenStackError {
  return new OpenStackError('settings', `${place}: ${problem}`, { hint })
}

export function optionError(options: CloudOptions, name: string, problem: string, hint?: string): OpenStackError {
  return settingsError(options.place, `${options.spell(name)} ${problem}`, hint)
}

export function required(options: CloudOptions, name: string): string {
  const value = options.get(name)
  if (value === undefined) throw optionError(options, name, 'is missing')
  return value
}

/** The first of these options that has a value. */
export function firstGiven(options: CloudOptions, ...names: readonly string[]): string | undefined {
  return names.find((name) => options.get(name) !== undefined)
}

export function listOf(options: CloudOptions, name: string): string[] {
  return (options.get(name) ?? '').split(',').flatMap((item) => item.trim() || [])
}

export const isTrue = (text: string | undefined): boolean => /^(true|yes|on|1)$/i.test(text ?? '')
export const isFalse = (text: string | undefined): boolean => /^(false|no|off|0)$/i.test(text ?? '')

const PASSWORDS = ['password', 'application_credential_secret', 'client_secret', 'oauth2_client_secret']

/** A key such as `OS_PASSWORD` supplies these if clouds.yaml leaves them out, as the one that Horizon hands out does. */
export const SECRET_OPTIONS: readonly string[] = [...PASSWORDS, 'access_token']

/** White space may be part of these, and so may a word such as `null`. */
export function isVerbatim(name: string): boolean {
  return PASSWORDS.includes(name)
}

/** A key made with `echo` or from a file ends in a line break that is no part of the value. */
export function withoutLineBreak(text: string): string {
  return text.replace(/(?:\r\n?|\n)$/, '')
}

/** `cloud` is the older name of the option. As the variable OS_CLOUD, it names an entry of clouds.yaml instead. */
export function profileOf(options: CloudOptions): string | undefined {
  return options.get('profile') ?? (options.spell('cloud') === 'OS_CLOUD' ? undefined : options.get('cloud'))
}
