import { randomBytes } from 'node:crypto'
import { GROUP } from '../../api/names.ts'
import type { KubeClient } from '../../kube/client.ts'
import { type DataObject, type Metadata, type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'
import type { Flags } from '../config/flags.ts'
import type { Caller } from '../identity/caller.ts'
import type { Keystone } from '../identity/keystone.ts'
import { ApiError, forbidden } from '../protocol/errors.ts'
import { secretName, type StackSecrets } from './stack-secrets.ts'

const USER_ANNOTATION = `${GROUP}/user`
const ROLES_ANNOTATION = `${GROUP}/roles`
/** Set once a HeatStack has named the Secret. */
const USED_ANNOTATION = `${GROUP}/used`
const SECRET_KEY = 'OS_APPLICATION_CREDENTIAL_SECRET'

export interface CredentialsOptions {
  readonly client: KubeClient
  readonly keystone: Keystone
  readonly secrets: StackSecrets
  readonly flags: Pick<Flags, 'authUrl' | 'region'>
}

/** The application credentials through which stacks act. Each has the name of the Secret that holds it. */
export class Credentials {
  readonly #options: CredentialsOptions

  constructor(options: CredentialsOptions) {
    this.#options = options
  }

  /** The Secret comes first, so that no credential is ever without a record. Throws ApiError. */
  async create(
    caller: Caller,
    stack: ObjectName,
    { id, name: stackName }: { id: string; name: string },
  ): Promise<Metadata> {
    const { keystone, secrets, flags } = this.#options
    if (caller.isDelegated) {
      throw forbidden(
        "A stack acts through an application credential, and Keystone makes none for a trust's token or a restricted " +
          "application credential's. Use a password, or an unrestricted application credential.",
      )
    }
    const [name, secret] = [secretName('credential', id), randomBytes(48).toString('base64url')]
    const texts = {
      OS_AUTH_URL: flags.authUrl,
      OS_AUTH_TYPE: 'v3applicationcredential',
      OS_USER_ID: caller.userId,
      OS_APPLICATION_CREDENTIAL_NAME: name,
      [SECRET_KEY]: secret,
      ...(flags.region && { OS_REGION_NAME: flags.region }),
    }
    const annotations = { [USER_ANNOTATION]: caller.userId, [ROLES_ANNOTATION]: caller.roles.join() }
    const stored = await secrets.create(stack, { kind: 'credential', name, annotations, texts })
    await keystone
      .createCredential(caller, { name, secret, description: `The stack ${stackName} acts through this.` })
      .catch(async (error: unknown) => {
        // After any other error, Keystone may have made it all the same.
        if (error instanceof ApiError && error.status === 403) await secrets.delete(stored)
        throw error
      })
    return stored
  }

  markUsed(secret: Metadata): Promise<void> {
    return this.#options.secrets.annotate(secret, { [USED_ANNOTATION]: 'true' })
  }

  async remove(caller: Caller, secret: Metadata): Promise<void> {
    const { keystone, secrets } = this.#options
    if (await keystone.deleteCredential(caller, secret.name)) await secrets.delete(secret)
  }

  /** Only a user's own token can remove that user's credentials. */
  async removeUnused(caller: Caller, namespace: string): Promise<void> {
    const { secrets } = this.#options
    for (const secret of secrets.list('credential', namespace)) {
      const { [USER_ANNOTATION]: user, [USED_ANNOTATION]: used } = secret.annotations ?? {}
      if (user === caller.userId && (await secrets.isUnused(secret, used !== undefined)))
        await this.remove(caller, secret)
    }
  }

  /** Whether the caller may put new input under this credential: it is theirs, works, and has no role that they lack. */
  async suits(caller: Caller, secret: ObjectName): Promise<boolean> {
    const stored = await this.#options.client.find<DataObject>(pathOf(SECRETS, secret))
    const { [USER_ANNOTATION]: user, [ROLES_ANNOTATION]: list = '' } = stored?.metadata.annotations ?? {}
    const roles = list.split(',')
    if (!stored || user !== caller.userId || !roles.every((role) => caller.roles.includes(role))) return false
    // A caller who has gained a role gets a credential with it, if they can make one.
    return (caller.isDelegated || roles.length === caller.roles.length) && this.#works(stored)
  }

  async works(secret: ObjectName): Promise<boolean> {
    const stored = await this.#options.client.find<DataObject>(pathOf(SECRETS, secret))
    return stored !== undefined && this.#works(stored)
  }

  #works({ metadata, data }: DataObject): Promise<boolean> {
    const secret = Buffer.from(data?.[SECRET_KEY] ?? '', 'base64').toString()
    return this.#options.keystone.acceptsCredential(
      metadata.annotations?.[USER_ANNOTATION] ?? '',
      metadata.name,
      secret,
    )
  }
}
