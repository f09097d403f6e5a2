import { createHash } from 'node:crypto'
import { z } from 'zod'
import { ACCOUNTS } from '../accounts.ts'
import { type ApiCall, NO_CONTENT, ok, parse, refuse, requireAdmin, type Routes } from '../service.ts'
import type { KeyPair } from '../tables/nova.ts'

const creatable = z.strictObject({
  name: z.string().regex(/^[\w @.-]{1,255}$/, 'Keypair name contains unsafe characters'),
  public_key: z.string(),
  type: z.enum(['ssh', 'x509']).default('ssh'),
  user_id: z.string().optional(),
})

function ownerOf(call: ApiCall, user = call.url.searchParams.get('user_id') ?? call.who.userId): string {
  if (user !== call.who.userId) requireAdmin(call, 'os_compute_api:os-keypairs')
  return user
}

export function findKeyPair({ simulation }: ApiCall, user: string, name: string): KeyPair | undefined {
  return simulation.nova.keyPairs.get(`${user} ${name}`)
}

function requireKeyPair(call: ApiCall, name: string): KeyPair {
  const user = ownerOf(call)
  return findKeyPair(call, user, name) ?? refuse(404, `Keypair ${name} not found for user ${user}`)
}

function show({ id: _, project_id: __, ...keypair }: KeyPair): object {
  return { keypair }
}

export const keyPairRoutes: Routes = {
  'GET os-keypairs': (call) =>
    ok({ keypairs: call.simulation.nova.keyPairs.where('user_id', ownerOf(call)).map(show) }),
  'GET os-keypairs/:': (call, name) => ok(show(requireKeyPair(call, name))),
  'POST os-keypairs'(call) {
    const given = parse(z.object({ keypair: creatable }), call.body).keypair
    const user_id = ownerOf(call, given.user_id)
    if (!(given.type === 'ssh' ? /^(ssh|ecdsa)-\S+ AAAA/ : /BEGIN CERTIFICATE/).test(given.public_key)) {
      refuse(400, 'Keypair data is invalid: failed to generate fingerprint')
    }
    if (findKeyPair(call, user_id, given.name)) refuse(409, `Key pair '${given.name}' already exists.`)
    const fingerprint = createHash('md5')
      .update(given.public_key)
      .digest('hex')
      .replaceAll(/..(?!$)/g, '$&:')
    const project_id = ACCOUNTS.find(({ userId }) => userId === user_id)?.projectId ?? call.who.projectId
    const key = { ...given, id: `${user_id} ${given.name}`, user_id, project_id, fingerprint }
    return { status: 201, body: show(call.simulation.nova.keyPairs.add(key)) }
  },
  'DELETE os-keypairs/:'(call, name) {
    call.simulation.nova.keyPairs.delete(requireKeyPair(call, name))
    return NO_CONTENT
  },
}
