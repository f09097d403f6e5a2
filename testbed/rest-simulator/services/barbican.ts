import { randomUUID } from 'node:crypto'
import { NO_CONTENT, ok, refuse, type Reply } from '../../simulator/service.ts'
import type { Call, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

function described(kind: string, id: string, { simulation, who }: Call): Fields {
  return {
    [`${kind}_ref`]: `${simulation.url}/key-manager/v1/${kind}s/${id}`,
    status: 'ACTIVE',
    creator_id: who.userId,
  }
}

/** Makes something that an order asks for, and gives its URL. */
function generate(call: Call, kind: string, given: Fields): string {
  const id = randomUUID()
  const fields = { ...given, ...described(kind, id, call) }
  call.store.add({ service: call.service, path: `${kind}s`, id, fields })
  return fields[`${kind}_ref`]
}

function fulfil({ type, meta: { name } }: Fields, call: Call): Fields {
  if (type === 'key') return { secret_ref: generate(call, 'secret', { name }) }
  const keys = ['public_key', 'private_key'].map((key) => ({
    name: key,
    secret_ref: generate(call, 'secret', { name }),
  }))
  return { container_ref: generate(call, 'container', { name, secret_refs: keys }) }
}

const secretOf = ({ store, service }: Call, id: string): Fields => store.require(service, 'secrets', id).fields
const metadataOf = (call: Call, id: string): Fields => (secretOf(call, id).metadata ??= {})

function setMetadata(call: Call, id: string): Reply {
  const [metadata, { key, value }] = [metadataOf(call, id), call.body]
  if (call.method === 'POST' && key in metadata) refuse(409, 'The key is already in the metadata.')
  return ok(Object.assign(metadata, { [key]: value }))
}

export const barbican: ServiceRules = {
  collections: {
    secrets: {
      created: ({ id, payload_content_type }, call) => ({
        ...described('secret', id, call),
        content_types: { default: payload_content_type },
      }),
    },
    containers: { created: ({ id }, call) => described('container', id, call) },
    orders: { created: (order, call) => ({ ...described('order', order.id, call), ...fulfil(order, call) }) },
  },
  routes: {
    'GET secrets/:/payload': (call, id) => ({ status: 200, text: secretOf(call, id).payload }),
    'GET secrets/:/consumers': () => ok({ consumers: [] }),
    'GET secrets/:/metadata': (call, id) => ok({ metadata: metadataOf(call, id) }),
    'POST secrets/:/metadata': setMetadata,
    'PUT secrets/:/metadata/:': setMetadata,
    'DELETE secrets/:/metadata/:': (call, id, key) => (Reflect.deleteProperty(metadataOf(call, id), key), NO_CONTENT),
  },
}
