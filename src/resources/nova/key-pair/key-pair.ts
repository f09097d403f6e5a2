import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { boolean, reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { Secret, type Term } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { hasStatus } from '../../cloud/cloud-failure.ts'
import { objectType } from '../../common/define.ts'
import { nova, requireMicroversion } from '../../clients/nova.ts'
import { isGiven } from '../../common/property-rules.ts'
import { healthFrom } from '../../common/health.ts'
import { KEY_PAIR, storedOwner, otherOwnerFailure, OWNER, ownerByServers, unknownOwnerFailure } from './key-owner.ts'
import { readData } from '../../common/resource-data.ts'
import { dictFrom } from '../../common/shown.ts'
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
type KeyContext = ResourceContext<Cloud, typeof properties>

const keyShape = z.object({ public_key: z.string(), type: z.string().optional() }).catchall(z.json())

type Key = JsonObject & z.infer<typeof keyShape>

function nameOf(context: KeyContext): string {
  return context.id || context.properties.name
}

/** Undefined for an adopted key pair that the template does not spell out. */
function ownPublicKey(context: KeyContext): string | undefined {
  return readData(context, 'public_key', z.string()) ?? (context.properties.public_key || undefined)
}

/** A key pair belongs to a user and not to a project. Undefined if nothing tells to whom. */
async function ownerOf(context: KeyContext): Promise<string | undefined> {
  // An external one has no properties, and is that of whoever runs the stack.
  if (context.terms.size === 0) return context.cloud.userId
  const known = context.properties.user || storedOwner(context)
  return known ?? (context.id === '' ? undefined : ownerByServers(context))
}

/** The owner, if that has to be named in requests. */
function otherUser({ cloud, properties: { user } }: KeyContext, owner: string | undefined): string | undefined {
  return user || (owner === cloud.userId ? undefined : owner)
}

interface Search {
  readonly owner: string | undefined
  readonly key?: Key
  /** It is another user's, at whose key pairs this one may not look. */
  readonly hiddenBy?: string
}

async function search(context: KeyContext): Promise<Search> {
  const owner = await ownerOf(context)
  const user = otherUser(context, owner)
  try {
    const found = await nova(context).find(['os-keypairs', nameOf(context)], { query: { user_id: user } })
    const key = keyShape.optional().parse(found?.['keypair'])
    return { key, owner: owner ?? (key && isOwn(context, key) ? context.cloud.userId : undefined) }
  } catch (error) {
    if (user === undefined || !hasStatus(error, 403)) throw error
    return { owner, hiddenBy: user }
  }
}

async function readKey(context: KeyContext): Promise<Key | undefined> {
  const { key, hiddenBy } = await search(context)
  if (hiddenBy) throw otherOwnerFailure(context, nameOf(context), hiddenBy)
  return key
}

async function recordOwner(context: KeyContext, owner: string | undefined): Promise<void> {
  if (owner !== undefined && owner !== storedOwner(context)) await context.save({ [OWNER]: owner })
}

/** Compares the algorithm and the key, without the comment. */
function isOwn(context: KeyContext, key: z.infer<typeof keyShape>): boolean {
  const own = ownPublicKey(context)
  const withoutComment = (text: string): string => text.trim().replace(/^(\S+ AAAA\S+) .*$/, '$1')
  return own === undefined || withoutComment(own) === withoutComment(key.public_key)
}

async function prepare(context: KeyContext): Promise<Record<string, Term>> {
  const { name, type, user, public_key: given, save_private_key: keep } = context.properties
  if (type) await requireMicroversion(nova(context), '2.2', 'type')
  if (user) await requireMicroversion(nova(context), '2.10', 'user')
  if (await readKey(context)) {
    const hint = 'Choose another name, or take that key pair over with spec.adopt.'
    throw new Failure('Rejected', `Key pair '${name}' already exists`, { property: 'name', hint })
  }
  const owner = { [OWNER]: user || context.cloud.userId }
  if (given) return owner
  const { publicKey, privateKey } = await generateSshKey()
  return { ...owner, public_key: publicKey, ...(keep && { private_key: new Secret(privateKey) }) }
}

async function register(context: KeyContext): Promise<string> {
  const user = otherUser(context, await ownerOf(context))
  const keypair = {
    name: nameOf(context),
    public_key: ownPublicKey(context),
    type: context.properties.type,
    user_id: user,
  }
  // The engine ignores a found id that the replaced resource still has, and calls `create` again after a lost response.
  if (context.peer(keypair.name)?.data.has('released') && (await find(context)).length > 0) return keypair.name
  await nova(context).post(['os-keypairs'], { keypair })
  return keypair.name
}

/** The name was free before the request, and the key is the one that was sent. */
async function find(context: KeyContext): Promise<string[]> {
  const key = await readKey(context)
  return key && isOwn(context, key) ? [nameOf(context)] : []
}

/** Once the name is released it may be a successor's, even with the same key. */
async function deleteKeyPair(context: KeyContext): Promise<void> {
  if (context.data.has('released')) return
  const { owner, key, hiddenBy } = await search(context)
  if (hiddenBy) throw otherOwnerFailure(context, context.id, hiddenBy)
  if (owner === undefined) throw unknownOwnerFailure(context, context.id)
  if (!key || !(context.foreign || isOwn(context, key))) return
  await recordOwner(context, owner)
  await nova(context).delete(['os-keypairs', context.id], { query: { user_id: otherUser(context, owner) } })
}

export const keyPair = objectType({
  name: KEY_PAIR,
  summary:
    "A public key that servers can be given at boot. It belongs to a user, so only that user's or an administrator's credentials can delete it.",
  holdsData: false,
  properties,
  attributes: {
    public_key: 'The public key.',
    private_key: 'The generated private key if `save_private_key` is set, and otherwise empty.',
  },
  validate: ({ type }, terms) =>
    type === 'x509' && !isGiven(terms.get('public_key'))
      ? [{ property: 'type', message: 'only ssh keys are generated; give an x509 certificate as public_key' }]
      : [],
  generates: ({ public_key: given, save_private_key: keep }) => !given && keep,
  prepare,
  adopted: ({ properties: { user }, cloud }) => Promise.resolve({ [OWNER]: user || cloud.userId }),
  async create(context) {
    // The credentials may have changed since an earlier request was refused.
    await recordOwner(context, context.properties.user || context.cloud.userId)
    return register(context)
  },
  find,
  recover: async (context) => (await find(context))[0],
  delete: deleteKeyPair,
  async read(context) {
    const { key, hiddenBy } = await search(context)
    const shown = hiddenBy ? { name: context.id, public_key: ownPublicKey(context), user_id: hiddenBy } : key
    return shown && dictFrom(shown)
  },
  attribute: (context, name, shown) => (name === 'private_key' ? context.data.get(name) : shown.get(name)) ?? '',
  async check(context) {
    const { owner, key, hiddenBy } = await search(context)
    await recordOwner(context, owner)
    if (hiddenBy) return healthFrom({ user: { actual: hiddenBy } })
    return key
      ? healthFrom({ public_key: !isOwn(context, key) && { wanted: ownPublicKey(context), actual: key.public_key } })
      : { kind: 'missing' }
  },
  exclusives: ({ name, user }) => (name ? [{ key: `keypair:${user ?? ''}:${name}`, releasable: true }] : []),
  async release(context) {
    const key = context.data.has('released') ? undefined : await readKey(context)
    if (key && context.foreign) await context.save({ public_key: key.public_key })
    await deleteKeyPair(context)
    await context.save({ released: true })
  },
  async reclaim(context) {
    if ((await find(context)).length === 0) await register(context)
    await context.save({ released: undefined })
  },
})
