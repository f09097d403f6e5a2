import { X509Certificate } from 'node:crypto'
import { posix } from 'node:path'
import { createSecureContext } from 'node:tls'
import type { TlsOptions } from '../http/network-guard.ts'
import { type CloudOptions, isFalse, isTrue, settingsError } from './options.ts'

export interface TlsSettings extends TlsOptions {
  readonly ca?: string
  readonly cert?: string
  readonly key?: string
}

const USUAL_KEYS = {
  cacert: ['cacert', 'ca.crt', 'cacert.pem', 'ca.pem'],
  cert: ['cert', 'tls.crt'],
  key: ['key', 'tls.key'],
}

/** PEM text given in place, or the Secret's key that a path stands for. No file is ever opened. */
function pem(
  keys: ReadonlyMap<string, string>,
  options: CloudOptions,
  option: keyof typeof USUAL_KEYS,
  given: string | undefined,
): string | undefined {
  if (given?.includes('-----BEGIN')) return given
  const names = [...(given ? [posix.basename(given.replaceAll('\\', '/'))] : []), ...USUAL_KEYS[option]]
  const name = names.find((candidate) => keys.has(candidate))
  if (name !== undefined) return keys.get(name)?.trim() || undefined
  if (given === undefined) return undefined
  throw settingsError(
    options.place,
    `${options.spell(option)} names a file, and the Secret has no key "${option}" with its contents`,
    `The operator reads no files. Add the key, or remove ${options.spell(option)}.`,
  )
}

function authority(
  keys: ReadonlyMap<string, string>,
  options: CloudOptions,
  path: string | undefined,
): string | undefined {
  const ca = pem(keys, options, 'cacert', options.get('cacert') ?? path)
  try {
    // Node would ignore a CA that it cannot parse, and then trust nothing.
    if (ca !== undefined) new X509Certificate(ca)
  } catch {
    throw settingsError(options.place, 'the CA certificate is not in PEM form (-----BEGIN CERTIFICATE-----)')
  }
  return ca
}

function clientCertificate(keys: ReadonlyMap<string, string>, options: CloudOptions): TlsSettings {
  if (options.get('cert') === undefined) return {}
  const cert = pem(keys, options, 'cert', options.get('cert'))
  const key = pem(keys, options, 'key', options.get('key')) ?? cert
  try {
    createSecureContext({ cert, key })
  } catch {
    throw settingsError(options.place, 'the client certificate and its key are not a matching, unencrypted PEM pair')
  }
  return { cert, key }
}

export function readTls(keys: ReadonlyMap<string, string>, options: CloudOptions): TlsSettings {
  const verify = options.get('verify') ?? 'true'
  const client = clientCertificate(keys, options)
  if (isFalse(verify) || isTrue(options.get('insecure'))) return { rejectUnauthorized: false, ...client }
  // As in Python's requests, `verify` may be the path of a CA bundle.
  return { rejectUnauthorized: true, ca: authority(keys, options, isTrue(verify) ? undefined : verify), ...client }
}
