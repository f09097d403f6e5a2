import { Failure } from '../../engine/model/failure.ts'
import type { Need } from '../../engine/resource/resource-type.ts'
import type { Service } from './cloud.ts'

/** The kind of look-up whose value is a service, or a service and one of its extensions. */
export const FEATURE = 'cloud.feature'

export function feature(service: Service, extension?: string): Need {
  return { kind: FEATURE, value: extension === undefined ? service : `${service}/${extension}` }
}

export function lacksExtension(title: string, alias: string): Failure {
  return new Failure('Template', `This type needs ${title}'s extension "${alias}", which this cloud does not have.`)
}
