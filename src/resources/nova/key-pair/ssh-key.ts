import { generateKeyPair } from 'node:crypto'
import { promisify } from 'node:util'

/** A length and then the bytes, as in RFC 4251. */
function field(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4)
  length.writeUInt32BE(bytes.length)
  return Buffer.concat([length, bytes])
}

/** SSH's integers are signed. */
function positiveInteger(base64url: string): Buffer {
  const bytes = Buffer.from(base64url, 'base64url')
  return field(bytes.readInt8(0) < 0 ? Buffer.concat([Buffer.of(0), bytes]) : bytes)
}

/** RSA with a PEM private key, as Nova used to generate: `nova get-password` and old guests take nothing else. */
export async function generateSshKey(): Promise<{ publicKey: string; privateKey: string }> {
  const pair = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 })
  const { e = '', n = '' } = pair.publicKey.export({ format: 'jwk' })
  const blob = Buffer.concat([field(Buffer.from('ssh-rsa')), positiveInteger(e), positiveInteger(n)])
  return {
    publicKey: `ssh-rsa ${blob.toString('base64')} Generated-by-heatstack`,
    privateKey: pair.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
  }
}
