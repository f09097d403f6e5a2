import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { boolean, type Property, type Schema, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { inTags } from '../rest/marking.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { type DeleteBlocker, foreignBlockers } from '../rest/delete.ts'
import { RestObject } from '../rest/rest-object.ts'
import { deleteObject, restResource } from '../rest/rest-resource.ts'
import { balancerOf, childrenOf } from './relations.ts'
import { BalancerInError, withLock, isIdle, octavia, reserveLock, STUCK_HINT, STUCK_MILLIS } from './lock.ts'
import { textOf } from '../common/response.ts'

export const name = string('Defaults to a name made from the stack and the resource.').updatable()
export const description = string('What it is for.').updatable()
export const adminStateUp = boolean('Whether it is switched on.').default(true).updatable()
export const tenantId = string('The project that owns it. Only an administrator may name another.').sentAs('project_id')

/** Heat has most types twice: for Octavia, and for the Neutron plug-in whose API Octavia took over. */
export type ConstraintPrefix = 'octavia' | 'neutron.lbaas'

export function parent(prefix: ConstraintPrefix, kind: string, text: string): Property<string | undefined> {
  return string(text).custom(`${prefix}.${kind}`).resolves(`${prefix}.${kind}`)
}

/** What holds for a load balancer and for everything in one. */
export const OCTAVIA_DEFAULTS = {
  service: 'load-balancer',
  holdsData: false,
  marking: {
    ...inTags,
    listQuery: (project_id) => ({ project_id, fields: ['id', 'name', 'tags', 'created_at', 'provisioning_status'] }),
  },
  // Octavia takes no change to a load balancer in ERROR, or to its parts.
  async sendMarker(object: Pick<RestObject<Schema>, 'put'>, fields: JsonObject, live: JsonObject) {
    if (live.provisioning_status === 'ERROR' && 'vip_address' in live) return
    await object.put(fields).catch((error: unknown) => {
      if (!(error instanceof BalancerInError)) throw error
    })
  },
  statuses: { field: 'provisioning_status', busy: ['PENDING_CREATE', 'PENDING_UPDATE'], failed: ['ERROR'] },
  isDeleting: (live) => live.provisioning_status === 'PENDING_DELETE',
  // Octavia gives a part its load balancer's project, and a provider's real name for its alias.
  normalise: ({ project_id: _project, provider: _provider, ...fields }) => fields,
} satisfies Partial<RestDeclaration<Schema>>

export function balancerFor(context: HookContext): Promise<string> {
  return balancerOf(context, plainTerms(context.terms))
}

/** What others have added to it. The stack's own parts are made again if it has to go early. */
export function foreignChildren(collection: string): (context: HookContext) => Promise<DeleteBlocker[]> {
  return async (context) => foreignBlockers(context, childrenOf(await octavia(context).read(collection, context.id)))
}

/** Octavia finishes with a part before its load balancer, so a part that is pending in an idle one stays so. */
async function requireProgress<S extends Schema>(part: RestObject<S>, waitedMillis: number): Promise<void> {
  const balancer = await balancerFor(part.context)
  if (!balancer || !(await isIdle(part.context, balancer)) || waitedMillis < STUCK_MILLIS) return
  const status = textOf((await part.read())?.provisioning_status)
  if (!status.startsWith('PENDING_')) return
  const message = `The status of ${part.label} stays ${status}, although load balancer ${balancer} is idle.`
  throw new Failure('Rejected', message, { hint: STUCK_HINT })
}

/** A part of a load balancer. */
export function balancerPart<S extends Schema>(
  type: string,
  part: Omit<RestDeclaration<S>, 'service'>,
): ResourceType<Cloud> {
  const declaration: RestDeclaration<S> = {
    ...OCTAVIA_DEFAULTS,
    async prepare(context) {
      const balancer = await balancerFor(context)
      if (balancer) await reserveLock(context, balancer)
      return {}
    },
    async aroundWrite(context, request) {
      const balancer = await balancerFor(context)
      return balancer ? withLock(context, balancer, request) : request()
    },
    whileBusy: (context, waitedMillis) => requireProgress(new RestObject(declaration, context), waitedMillis),
    delete: (context) => deletePart(declaration, context),
    ...part,
  }
  return restResource(type, declaration)
}

/** The parts of a load balancer in ERROR can only go with it, so those of the stack's own are left for that. */
async function deletePart<S extends Schema>(
  type: RestDeclaration<S>,
  context: ResourceContext<Cloud, S>,
): Promise<void> {
  try {
    await deleteObject(new RestObject(type, context))
  } catch (error) {
    if (!(error instanceof BalancerInError) || !context.peer(await balancerFor(context))) throw error
  }
}
