import { z } from 'zod'
import { deadline } from '../../clients/deadline.ts'
import { type CloudFailure, hasStatus } from '../../cloud/cloud-failure.ts'
import {
  serverAction,
  nova,
  waitForIdleServer,
  isBusy,
  type Server,
  serverFailure,
  waitForServer,
} from '../../clients/nova.ts'
import type { ServerContext } from './schema.ts'

const CONFIRMATION_MILLIS = 600_000
/** After this, a refusal is taken to have another cause, such as a lock. */
const OTHER_CONFIRMATION_MILLIS = 120_000

const flavorShape = z.object({ name: z.string(), vcpus: z.number(), ram: z.number(), disk: z.number() })

/** Undefined if the flavor has been retired, so that there is nothing to compare with. */
export async function hasFlavor(context: ServerContext, { flavor: actual }: Server): Promise<boolean | undefined> {
  if (actual.id !== undefined) return actual.id === context.properties.flavor
  const wanted = flavorShape.optional().parse(await nova(context).read('flavors', context.properties.flavor))
  if (!wanted) return undefined
  return (
    wanted.name === actual.original_name &&
    (['vcpus', 'ram', 'disk'] as const).every((key) => wanted[key] === actual[key])
  )
}

/** Confirms a finished resize if it led to the wanted flavor, and otherwise reverts it. */
async function concludeResize(context: ServerContext): Promise<Server> {
  const server = await waitForIdleServer(context, context.id, 'resize')
  if (server.status !== 'VERIFY_RESIZE') return server
  const action = (await hasFlavor(context, server)) === false ? 'revertResize' : 'confirmResize'
  let refusal: CloudFailure | undefined
  try {
    await nova(context).post(['servers', context.id, 'action'], { [action]: null })
  } catch (error) {
    // A confirmation that is under way, ours or the cloud's automatic one, does not show in the status.
    if (!hasStatus(error, 400, 409)) throw error
    refusal = error
  }
  const isOverdue = deadline(context, refusal ? OTHER_CONFIRMATION_MILLIS : CONFIRMATION_MILLIS)
  const concluded = await waitForServer(
    context,
    context.id,
    'conclude its resize',
    (now) => !isBusy(now) && (now.status !== 'VERIFY_RESIZE' || isOverdue()),
  )
  if (concluded.status !== 'VERIFY_RESIZE') return concluded
  throw refusal ?? (await serverFailure(context, context.id, 'conclude its resize'))
}

export async function resize(context: ServerContext): Promise<void> {
  let server = await concludeResize(context)
  if (server.status !== 'ERROR' && (await hasFlavor(context, server)) === false) {
    await serverAction(context, context.id, { resize: { flavorRef: context.properties.flavor } })
    server = await concludeResize(context)
  }
  // When no host has room, the server goes back to what it was.
  if (server.status === 'ERROR' || (await hasFlavor(context, server)) === false) {
    throw await serverFailure(context, context.id, 'resize')
  }
}
