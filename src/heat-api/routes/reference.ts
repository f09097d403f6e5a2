import { hostname } from 'node:os'
import { packageVersion } from '../../runtime/package-version.ts'
import { PROGRAM } from '../config/flags.ts'
import { isAdmin } from '../identity/caller.ts'
import { forbidden } from '../protocol/errors.ts'
import type { ReferenceDocument } from '../worker/tasks.ts'
import { type Call, type Reply, type Route, route } from './route.ts'

const BUILD = { revision: `heatstack ${packageVersion()}` }
const INSTANCE_ID = crypto.randomUUID()

function serves(document: ReferenceDocument): Route['handle'] {
  return async ({ caller, services, queryFields: query, parts }) => ({
    body: await services.checker.run('reference', { caller, query, name: parts.name ?? '', document }),
  })
}

/** There is no heat-engine to list, so this is the replica that answers. */
async function listServices({ caller }: Call): Promise<Reply> {
  if (!isAdmin(caller)) throw forbidden('You are not authorized to use service:index.')
  const updated = new Date().toISOString().slice(0, -1)
  const own = {
    id: INSTANCE_ID,
    engine_id: INSTANCE_ID,
    binary: PROGRAM,
    host: hostname(),
    hostname: hostname(),
    topic: 'api',
    status: 'up',
  }
  return {
    body: { services: [{ ...own, report_interval: 0, created_at: updated, updated_at: updated, deleted_at: null }] },
  }
}

export const referenceRoutes: readonly Route[] = [
  route('GET', '/resource_types', serves('types')),
  route('GET', '/resource_types/:name', serves('type')),
  route('GET', '/resource_types/:name/template', serves('typeTemplate')),
  route('GET', '/template_versions', serves('versions')),
  route('GET', '/template_versions/:name/functions', serves('functions')),
  route('GET', '/build_info', async () => ({ body: { api: BUILD, engine: BUILD } })),
  route('GET', '/services', listServices),
]
