import { isIPv4, isIPv6 } from 'node:net'
import { isCronExpression } from './cron.ts'
import { JsonError, loads } from '../value/json.ts'
import { strip, truthy } from '../value/python.ts'
import type { Value } from '../value/value.ts'

/** A custom constraint that only the cloud can check, such as `nova.flavor`. */
export interface CloudConstraint {
  /** An empty value means "none", and is not looked up. */
  readonly allowsEmpty?: boolean
}

/** By name. Where they are not given, every name of the form `service.kind` counts as one. */
export type CloudConstraints = ReadonlyMap<string, CloudConstraint>

/** Heat names every constraint that needs the cloud `service.kind`, and no other constraint has a dot. */
export function needsCloud(name: string): boolean {
  return name.includes('.')
}

export const EXPIRATION = 'expiration'

/** Whether a custom constraint needs the cloud or the clock, so that values are gathered for a later check. */
export function isDeferred(name: string): boolean {
  return needsCloud(name) || name === EXPIRATION
}

interface LocalConstraint {
  /** Completes "... is not". */
  readonly expected: string
  readonly accepts: (value: Value) => boolean
}

function text(expected: string, test: (value: string) => boolean): LocalConstraint {
  return { expected, accepts: (value) => typeof value === 'string' && test(value) }
}

function optionalText(expected: string, test: (value: string) => boolean): LocalConstraint {
  return { expected, accepts: (value) => !truthy(value) || (typeof value === 'string' && test(value)) }
}

const MAX_DNS_NAME = 255

export const LOCAL_CONSTRAINTS: ReadonlyMap<string, LocalConstraint> = new Map(
  Object.entries({
    ip_addr: text('an IP address', isAddress),
    net_cidr: text('a network in CIDR form, such as 192.0.2.0/24', isNetwork),
    ip_or_cidr: text('an IP address or a network in CIDR form', (value) => isAddress(value) || isNetwork(value)),
    mac_addr: text('a MAC address', (value) => MAC_FORMS.some((form) => form.test(value))),
    dns_name: optionalText('a DNS name', isDnsName),
    rel_dns_name: optionalText(
      'a relative DNS name, with no final dot',
      (value) => !value.endsWith('.') && value.length <= MAX_DNS_NAME - 3 && isDnsName(value),
    ),
    dns_domain: optionalText('a DNS domain, with a final dot', (value) => value.endsWith('.') && isDnsName(value)),
    iso_8601: text('an ISO 8601 time', (value) => parseTime(value) !== undefined),
    [EXPIRATION]: optionalText('an ISO 8601 time', (value) => parseTime(strip(value)) !== undefined),
    cron_expression: optionalText('a cron expression', isCronExpression),
    timezone: optionalText('a time zone, such as Europe/Paris', isTimeZone),
    json_string: optionalText('JSON', isJson),
    test_constr: { expected: 'a number', accepts: (value) => typeof value === 'bigint' || typeof value === 'number' },
  } satisfies Record<string, LocalConstraint>),
)

const MAC_FORMS = [
  /^[\da-f]{1,2}([:-])[\da-f]{1,2}(\1[\da-f]{1,2}){4}$/i,
  /^[\da-f]{1,4}([:.-])[\da-f]{1,4}\1[\da-f]{1,4}$/i,
  /^[\da-f]{5,6}[:-][\da-f]{5,6}$/i,
  /^[\da-f]{11,12}$/i,
]

/** Node's pattern for IPv6 is slow to compile, so only a likely address meets it. */
function isAddress(value: string): boolean {
  return isIPv4(value) || (value.includes(':') && isIPv6(value) && !value.includes('%'))
}

/** As in Neutron, host bits may be set. */
function isNetwork(value: string): boolean {
  const [, address = '', prefix = ''] = /^([^/]+)\/(\d+)$/.exec(value) ?? []
  if (isIPv4(address)) return Number(prefix) <= 32 && String(Number(prefix)) === prefix
  return isAddress(address) && Number(prefix) <= 128
}

function isJson(value: string): boolean {
  try {
    loads(value)
    return true
  } catch (error) {
    if (error instanceof JsonError) return false
    throw error
  }
}

function isDnsName(value: string): boolean {
  const name = value.replace(/\.$/, '')
  if (name.length > MAX_DNS_NAME || /\.\d+\.$/.test(value)) return false
  return name.split('.').every((label) => /^(?!-)[a-z\d-]{1,63}(?<!-)$/.test(label))
}

const ISO_TIME =
  /^(\d{4})(?:(?:-(\d\d?)|(\d\d)(?!$))(?:(?:-(\d\d?)|(\d\d))(?:[ T](\d\d)(?::?(\d\d))?(?::?(\d\d?)(?:[.,]\d+)?)?(?:Z|([-+])(\d\d):?(\d\d)?)?)?)?)?$/

/** Milliseconds since 1970. Like Python's iso8601, it reads shortened forms, and UTC where no zone is given. */
export function parseTime(value: string): number | undefined {
  const match = ISO_TIME.exec(value)
  if (!match) return undefined
  const part = (index: number): number => Number(match[index] ?? 0)
  const month = Number(match[2] ?? match[3] ?? 1) - 1
  const date = new Date(0)
  date.setUTCFullYear(part(1), month, Number(match[4] ?? match[5] ?? 1))
  const offset = part(10) * 60 + part(11)
  if (part(1) === 0 || date.getUTCMonth() !== month) return undefined
  if (part(6) > 23 || part(7) > 59 || part(8) > 59 || offset >= 24 * 60) return undefined
  return date.setUTCHours(part(6), part(7) + (match[9] === '-' ? offset : -offset), part(8))
}

/** ICU also knows offsets and Java's abbreviations, such as PST, which the tz database does not. */
function isTimeZone(timeZone: string): boolean {
  if (/^[+-]|^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)\w{3}$/i.test(timeZone)) return false
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone !== ''
  } catch {
    return false
  }
}
