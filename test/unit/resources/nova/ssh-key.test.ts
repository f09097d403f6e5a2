import { createPublicKey } from 'node:crypto'
import { expect, test } from 'vitest'
import { generateSshKey } from '../../../../src/resources/nova/key-pair/ssh-key.ts'

test("the public key is the private key's, in OpenSSH's encoding", async () => {
  const { publicKey, privateKey } = await generateSshKey()
  const modulus = Buffer.from(createPublicKey(privateKey).export({ format: 'jwk' }).n ?? '', 'base64url')
  const [algorithm, blob = ''] = publicKey.split(' ')
  expect(algorithm).toBe('ssh-rsa')
  // "ssh-rsa", the exponent 65537, and a modulus of 256 bytes behind the zero that keeps it positive.
  const head = ['00000007', Buffer.from('ssh-rsa').toString('hex'), '00000003', '010001', '00000101', '00']
  expect(Buffer.from(blob, 'base64').toString('hex')).toBe(head.join('') + modulus.toString('hex'))
})
