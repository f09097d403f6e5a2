import { z } from 'zod'
import { Failure } from '../../engine/failure.ts'
import type { Context } from '../../engine/resource-type.ts'
import { boolean, reference, string } from '../../engine/schema.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { Secret, type Term } from '../../hot/value.ts'
import type { Cloud, RequestOptions } from '../cloud.ts'
import { objectType } from '../define.ts'
import { compute, requireMicroversion } from './compute.ts'
import { isGiven } from './given.ts'
import { healthFrom } from './health.ts'
import { note } from './notes.ts'
import { dictFrom } from './shown.ts'
import { generateSshKey } from './ssh-key.ts'

const properties = {
  name: string('Its name, which is also its id. A user has one key pair of each name.')
    .required()
    .length({ min: 1, max: 255 }),
  public_key: string('The public key to register. Without it, a key pair is generated.'),
  save_private_key: boolean('Whether to keep a generated private key for the `private_key` attribute.').default(false),
  type: string('The kind of key; `ssh` by default.').oneOf('ssh', 'x509'),
  user: reference('keystone.user', 'The owner, if not the user who runs the stack. For administrators.'),
}
type KeyContext = Context<Cloud, typeof properties>

const keyShape = z.object({ public_key: z.string(), type: z.string().optional() }).catchall(z.json())

function asOwner(context: KeyContext): RequestOptions {
  return { query: { user_id: context.properties.user || undefined } }
}

function nameOf(context: KeyContext): string {
  return context.id || context.properties.name
}

/** Undefined for an adopted key pair that the template does not spell out. */
function ownPublicKey(context: KeyContext): string | undefined {
  return note(context, 'public_key', z.string()) ?? (context.properties.public_key || undefined)
}

async function readKey(context: KeyContext): Promise<(JsonObject & z.infer<typeof keyShape>) | undefined> {
  const found = await compute(context).find(['os-keypairs', nameOf(context)], asOwner(context))
  return keyShape.optional().parse(found?.['keypair'])
}

/** Compares the algorithm and the key, without the comment. */
function isOwn(context: KeyContext, key: z.infer<typeof keyShape>): boolean {
  const own = ownPublicKey(context)
  const essence = (text: string): string => text.trim().replace(/^(\S+ AAAA\S+) .*$/, '$1')
  return own === undefined || essence(own) === essence(key.public_key)
}

async function prepare(context: KeyContext): Promise<Record<string, Term>> {
  const { name, type, user, public_key: given, save_private_key: keep } = context.properties
  if (type) await requireMicroversion(compute(context), '2.2', 'type')
  if (user) await requireMicroversion(compute(context), '2.10', 'user')
  if (await readKey(context)) {
    const hint = 'Choose another name, or take that key pair over with spec.adopt.'
    throw new Failure('Rejected', `Key pair '${name}' already exists`, { property: 'name', hint })
  }
  if (given) return {}
  const { publicKey, privateKey } = await generateSshKey()
  return { public_key: publicKey, ...(keep && { private_key: new Secret(privateKey) }) }
}

async function create(context: KeyContext): Promise<string> {
  const { type, user } = context.properties
  const keypair = { name: nameOf(context), public_key: ownPublicKey(context), type, user_id: user || undefined }
  // The engine does not credit `find` with an id that a predecessor still has, and calls again after a lost answer.
  if (context.peer(keypair.name)?.data.has('released') && (await find(context)).length > 0) return keypair.name
  await compute(context).post(['os-keypairs'], { keypair })
  return keypair.name
}

/** The name was free before the request, and the key is the one that was sent. */
async function find(context: KeyContext): Promise<string[]> {
  const key = await readKey(context)
  return key && isOwn(context, key) ? [nameOf(context)] : []
}

/** Once the name is released it may be a successor's, even with the same key. */
async function remove(context: KeyContext): Promise<void> {
  if (context.data.has('released')) return
  const key = await readKey(context)
  if (key && (context.foreign || isOwn(context, key)))
    await compute(context).delete(['os-keypairs', context.id], asOwner(context))
}

export const keyPair = objectType({
  name: 'OS::Nova::KeyPair',
  summary: 'A public key that servers can be given at boot.',
  properties,
  attributes: {
    public_key: 'The public key.',
    private_key: 'The generated private key if `save_private_key` is set, and otherwise empty.',
  },
  validate: ({ type }, terms) =>
    type === 'x509' && !isGiven(terms.get('public_key'))
      ? [{ property: 'type', message: 'only ssh keys are generated; give an x509 certificate as public_key' }]
      : [],
  prepare,
  create,
  find,
  recover: async (context) => (await find(context))[0],
  delete: remove,
  async read(context) {
    const key = await readKey(context)
    return key && dictFrom(key)
  },
  attribute: (context, name, shown) => (name === 'private_key' ? context.data.get(name) : shown.get(name)) ?? '',
  async inspect(context) {
    const key = await readKey(context)
    return key ? healthFrom({ public_key: !isOwn(context, key) }) : { kind: 'missing' }
  },
  claims: ({ name, user }) => (name ? [{ key: `keypair:${user ?? ''}:${name}`, releasable: true }] : []),
  async release(context) {
    const key = context.data.has('released') ? undefined : await readKey(context)
    if (key && context.foreign) await context.save({ public_key: key.public_key })
    await remove(context)
    await context.save({ released: true })
  },
  async reclaim(context) {
    if ((await find(context)).length === 0) await create(context)
    await context.save({ released: undefined })
  },
})
