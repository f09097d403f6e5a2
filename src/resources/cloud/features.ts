import { Failure } from '../../engine/model/failure.ts'
import type { Need, ResourceType } from '../../engine/resource/resource-type.ts'
import { OpenStackError } from '../../openstack/http/error.ts'
import type { Caller } from '../../openstack/http/http.ts'
import { SERVICES } from '../../openstack/session/services.ts'
import type { Cloud, Service } from './cloud.ts'
import type { Project } from './project.ts'

/** The kind of look-up whose value is a service, or a service and one of its extensions. */
export const FEATURE = 'cloud.feature'

export function feature(service: Service, extension?: string): Need {
  return { kind: FEATURE, value: extension === undefined ? service : `${service}/${extension}` }
}

/** The same types, refused before anything is made on a cloud that lacks the service. */
export function servedBy(service: Service, types: readonly ResourceType<Cloud>[]): ResourceType<Cloud>[] {
  return types.map((type) => ({ ...type, needs: [feature(service), ...(type.needs ?? [])] }))
}

export function lacksExtension(service: Service, alias: string): Failure {
  const { title } = SERVICES[service]
  return new Failure('Template', `This type needs ${title}'s extension "${alias}", which this cloud does not have.`)
}

function isService(name: string): name is Service {
  return Object.hasOwn(SERVICES, name)
}

/** Throws Failure if the cloud lacks what `feature` named. */
export async function requireFeature(project: Project, value: string, caller: Caller): Promise<void> {
  const [service = '', extension] = value.split('/')
  if (!isService(service)) throw new Failure('Internal', `"${value}" is not a feature of a cloud`)
  const { client } = project.service(service)
  await client.url([], caller).catch((error: unknown) => {
    if (!(error instanceof OpenStackError) || error.kind !== 'settings') throw error
    throw new Failure('Template', `${error.message}. ${error.facts.hint ?? ''}`.trim())
  })
  if (extension !== undefined && !(await client.supports(extension, caller))) throw lacksExtension(service, extension)
}
