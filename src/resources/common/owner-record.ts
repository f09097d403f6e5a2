import { Failure } from '../../engine/model/failure.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from './hook-context.ts'
import { idOf, textOf } from './response.ts'

/** Any member may create an address scope. It has no quota by default, and does nothing until a subnet pool joins it. */
const COLLECTION = 'address-scopes'

interface OwnerRecord {
  read(context: HookContext): Promise<string | undefined>
  write(context: HookContext, marker: string | undefined): Promise<void>
}

interface StoredRecord {
  readonly id: string
  readonly marker: string
}

function neutron(context: HookContext): Api {
  return context.cloud.api('network', context)
}

/** A name takes 255 characters, so the longest marker leaves room for only the start of the UUID. */
function prefixOf(uuid: string): string {
  return `heatstack-owner:${uuid.slice(0, 23)}:`
}

/** A request that lands late can make a second one, so they are sorted for all stacks to read the same first. */
async function listRecords(context: HookContext, prefix: string): Promise<StoredRecord[]> {
  const query = { project_id: context.cloud.projectId }
  return (await neutron(context).list([COLLECTION], 'address_scopes', { query, shared: true }))
    .filter(({ name }) => textOf(name).startsWith(prefix))
    .map((scope) => ({ id: idOf(scope), marker: textOf(scope.name).slice(prefix.length) }))
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
}

/** A cloud that lacks the API, or forbids it, has no records. */
function noneIfRefused(error: unknown): StoredRecord[] {
  if (error instanceof Failure && (error.category === 'Rejected' || error.category === 'Credentials')) return []
  throw error
}

async function remove(context: HookContext, records: readonly StoredRecord[]): Promise<void> {
  for (const { id } of records) await neutron(context).delete([COLLECTION, id])
}

async function store(context: HookContext, prefix: string, marker: string): Promise<void> {
  const name = prefix + marker
  try {
    const [first, ...others] = await listRecords(context, prefix)
    if (first) await neutron(context).put([COLLECTION, first.id], { address_scope: { name } })
    else await neutron(context).post([COLLECTION], { address_scope: { name, ip_version: 4 } })
    await remove(context, others)
  } catch (error) {
    if (!(error instanceof Failure)) throw error
    const message = `The owner of ${context.id} could not be recorded in an address scope. ${error.message}`
    throw new Failure(error.category, message, error.details)
  }
}

/** Keeps an object's marker in the name of a Neutron address scope. `uuidOf` gives a UUID that the object has for life. */
export function inAddressScope(
  uuidOf: (context: HookContext) => Promise<string> | string = ({ id }): string => id,
): OwnerRecord {
  return {
    async read(context) {
      const [first] = await listRecords(context, prefixOf(await uuidOf(context))).catch(noneIfRefused)
      return first?.marker
    },
    async write(context, marker) {
      const prefix = prefixOf(await uuidOf(context))
      if (marker === undefined) await remove(context, await listRecords(context, prefix).catch(noneIfRefused))
      else await store(context, prefix, marker)
    },
  }
}
