import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Row, unique } from '../row.ts'

const ORDERED = unique('ordered')
const stored = (payload: string) => ({ type: 'OS::Barbican::Secret', properties: { payload } })
const base = { first: stored('one'), second: stored('two') }
const [first, second] = [{ get_param: 'first' }, { get_param: 'second' }]
const url = (kind: string) => expect.stringMatching(`/v1/${kind}/`)

export const rows: Row[] = [
  {
    type: 'OS::Barbican::Secret',
    properties: { name: 'password', payload: 'open sesame ☃', secret_type: 'passphrase' },
    replace: {
      payload: 'b3BlbiB1cA==',
      payload_content_type: 'application/octet-stream',
      payload_content_encoding: 'base64',
    },
    attributes: { status: 'ACTIVE', decrypted_payload: 'open sesame ☃', show: { name: 'password', mode: null } },
  },
  {
    type: 'OS::Barbican::Secret',
    title: 'is found without a marker, beside a namesake',
    around: { twin: { type: 'OS::Barbican::Secret', properties: { name: 'key', payload: 'k', mode: 'cbc' } } },
    dependsOn: ['twin'],
    properties: {
      name: 'key',
      payload: 'k',
      mode: 'cbc',
      algorithm: 'aes',
      bit_length: 8,
      expiration: '2099-01-01T00:00:00Z',
    },
    attributes: { show: { mode: 'cbc', algorithm: 'aes' } },
  },
  {
    type: 'OS::Barbican::GenericContainer',
    base,
    properties: { name: 'bundle', secrets: [{ name: 'a', ref: first }] },
    replace: { secrets: [{ name: 'a', ref: second }] },
    attributes: (ids) => ({
      status: 'ACTIVE',
      container_ref: ids.subject,
      secret_refs: { a: ids.first },
      consumers: [],
    }),
  },
  {
    type: 'OS::Barbican::CertificateContainer',
    base,
    properties: { certificate_ref: first },
    replace: { private_key_ref: second },
    attributes: (ids) => ({ secret_refs: { certificate: ids.first }, show: { type: 'certificate' } }),
  },
  {
    type: 'OS::Barbican::RSAContainer',
    base,
    properties: { public_key_ref: first, private_key_ref: second },
    replace: { name: 'pair' },
    attributes: (ids) => ({ secret_refs: { public_key: ids.first, private_key: ids.second } }),
  },
  {
    type: 'OS::Barbican::Order',
    properties: { type: 'asymmetric', name: ORDERED, algorithm: 'rsa', bit_length: 2048 },
    replace: { type: 'key', algorithm: 'aes', bit_length: 256, mode: 'cbc' },
    attributes: {
      status: 'ACTIVE',
      order_ref: url('orders'),
      container_ref: url('containers'),
      public_key: expect.stringContaining('PUBLIC KEY'),
      private_key: expect.stringContaining('PRIVATE KEY'),
    },
    async check(cloud, _, stage) {
      const keys = await api(cloud, 'key-manager').list(['secrets'], 'secrets', { query: { name: ORDERED } })
      expect(keys).toHaveLength({ created: 2, updated: 2, replaced: 1, deleted: 0 }[stage])
    },
  },
]
