import { z } from 'zod'
import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { reveal } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { readServer } from '../../clients/nova.ts'
import { readData } from '../../common/resource-data.ts'

export const KEY_PAIR = 'OS::Nova::KeyPair'
/** Data key: the id of the user who owns the key pair. Older state lacks it. */
export const OWNER = 'owner'

const RETAIN_HINT =
  'To leave the key pair in the cloud, give it deletion_policy: Retain, or set the force-delete annotation if the stack is being deleted.'

export function storedOwner(context: ResourceContext<Cloud>): string | undefined {
  return readData(context, OWNER, z.string())
}

/** Nova boots a server only with a key pair of the user who asks, so the stack's servers tell whose it is. */
export async function ownerByServers(context: ResourceContext<Cloud>): Promise<string | undefined> {
  const users = [...context.peersOfType('OS::Nova::Server'), ...context.peersOfType('AWS::EC2::Instance')].filter(
    ({ terms }) => reveal(terms.get('key_name') ?? terms.get('KeyName') ?? null) === context.id,
  )
  for (const { id } of users) {
    const owner = (await readServer(context, id))?.user_id
    if (owner) return owner
  }
  return undefined
}

/** For a server that is about to be deleted, and is then no longer there to tell. */
export async function recordKeyOwner(context: ResourceContext<Cloud>, keyName = ''): Promise<void> {
  const key = context.peer(keyName)
  if (key?.type !== KEY_PAIR || key.data.has(OWNER)) return
  const owner = (await readServer(context, context.id))?.user_id
  if (owner) await context.save({ [OWNER]: owner }, key.id)
}

export function otherOwnerFailure({ cloud }: ResourceContext<Cloud>, name: string, owner: string): Failure {
  const message = `Key pair '${name}' belongs to user ${owner}, and the stack's credentials are those of user ${cloud.userId}`
  return new Failure('Rejected', message, {
    hint: `Give the stack credentials of that user, or of an administrator. ${RETAIN_HINT}`,
  })
}

export function unknownOwnerFailure({ cloud }: ResourceContext<Cloud>, name: string): Failure {
  const message = `Key pair '${name}' is not among those of user ${cloud.userId}, and the stack has no record of whose it is, so another user may still have it`
  return new Failure('Rejected', message, {
    hint: `If the stack had another user's credentials before, give it those. ${RETAIN_HINT}`,
  })
}
