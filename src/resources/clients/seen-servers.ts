import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { Server } from './nova.ts'

type Context = Pick<ResourceContext<Cloud>, 'cloud' | 'clock'>

interface BuiltServer {
  readonly seenAt: number
  /** The volumes that it had then, and those that may have been attached since. */
  readonly volumes: Set<string>
}

/** An answer of this age is as good as a new one, which would also be followed by a state write and a wait for a turn. */
const FRESH_MILLIS = 2000

/** What a job last saw of the servers that it built or deleted. It is kept by connection, so the next job asks Nova. */
const seen = new WeakMap<Cloud, Map<string, BuiltServer | 'deleted'>>()

function record({ cloud }: Context, id: string, server: BuiltServer | 'deleted'): void {
  seen.set(cloud, (seen.get(cloud) ?? new Map<string, BuiltServer | 'deleted'>()).set(id, server))
}

export function recordBuilt(context: Context, server: Server): void {
  const volumes = new Set(server['os-extended-volumes:volumes_attached'].map(({ id }) => id))
  record(context, server.id, { seenAt: context.clock.now(), volumes })
}

export function recordDeleted(context: Context, id: string): void {
  record(context, id, 'deleted')
}

export function wasSeenDeleted({ cloud }: Context, id: string): boolean {
  return seen.get(cloud)?.get(id) === 'deleted'
}

/** Whether the server was built a moment ago without the volume. It is true only once, because the caller then attaches it. */
export function takeProofOfAbsence({ cloud, clock }: Context, id: string, volume: string): boolean {
  const server = seen.get(cloud)?.get(id)
  if (typeof server !== 'object' || clock.now() - server.seenAt > FRESH_MILLIS || server.volumes.has(volume))
    return false
  server.volumes.add(volume)
  return true
}
