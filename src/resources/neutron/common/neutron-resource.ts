import type { ResourceType } from '../../../engine/resource/resource-type.ts'
import type { Schema } from '../../../engine/resource/schema.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { feature } from '../../cloud/features.ts'
import type { RestDeclaration } from '../../rest/declaration.ts'
import { inDescription, type Marking } from '../../rest/marking.ts'
import { restResource } from '../../rest/rest-resource.ts'
import { projectOf } from '../../rest/search.ts'
import { explainMissingExtension, requireExtension } from './extensions.ts'

export interface NeutronDeclaration<S extends Schema> extends Omit<RestDeclaration<S>, 'service'> {
  /** Its `status` may be BUILD for a while. DOWN counts as built: a port stays so until something is plugged into it. */
  readonly builds?: boolean
  /** The alias of the extension that provides the type. */
  readonly extension?: string
}

const fields = ['id', 'name', 'description', 'created_at']

/** Neutron ignores tags on POST, and filters by whole descriptions only. */
const marking: Marking = {
  ...inDescription(),
  query: (wanted, _, project) => ({ fields, project_id: projectOf(wanted, project) }),
  listQuery: (project_id) => ({ fields, project_id }),
}

/** For the one kind of object that belongs to no project. */
export const segmentMarking: Marking = { ...marking, query: () => ({ fields }), listQuery: () => ({ fields }) }

export function neutronResource<S extends Schema>(name: string, type: NeutronDeclaration<S>): ResourceType<Cloud> {
  const statuses = { busy: type.builds ? ['BUILD'] : [], failed: ['ERROR', 'DEGRADED'] }
  const { extension } = type
  return restResource<S>(name, {
    service: 'network',
    holdsData: false,
    marking,
    statuses,
    ...(extension && { requires: (context): Promise<void> => requireExtension(context, extension) }),
    needs: extension ? [feature('network', extension)] : [],
    aroundWrite: (context, request) =>
      request().catch((error: unknown) => explainMissingExtension(context, type.item, error)),
    ...type,
  })
}
