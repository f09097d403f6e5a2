import { InvalidArgumentError } from 'commander'
import ipaddr from 'ipaddr.js'

export interface Address {
  /** Undefined for every interface. */
  readonly host: string | undefined
  readonly port: number
}

export function checked(valid: boolean, text: string, expected: string): string {
  if (!valid) throw new InvalidArgumentError(`Expected ${expected}.`)
  return text
}

export function toNamespace(text: string): string {
  return checked(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text), text, "a namespace's name")
}

export function toNetwork(text: string): string {
  return checked(ipaddr.isValidCIDR(text), text, 'a CIDR such as 10.0.0.0/8')
}

export function toCount(text: string): number {
  return Number(checked(/^[1-9]\d{0,14}$/.test(text), text, 'a whole number above 0'))
}

export function toBoolean(text: string): boolean {
  return /^(true|1)$/i.test(checked(/^(true|false|1|0|)$/i.test(text), text, 'true or false'))
}

export function toAddress(text: string): Address {
  const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? []
  checked(Number(port) <= 65_535, text, 'host:port, such as :8080')
  return { host: host || undefined, port: Number(port) }
}

/** It goes unquoted into `curl_cli`, so it may hold nothing that a shell would read. */
export function toSignalUrl(text: string): string {
  const plain = /^https?:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d+)?(\/[\w./-]*)?$/i.test(text) && URL.canParse(text)
  return checked(plain, text, 'an http or https URL with at most a plain path').replace(/\/+$/, '')
}
