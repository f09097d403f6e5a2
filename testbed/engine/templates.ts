import type { Policy } from '../../src/engine/model/desired-state.ts'
import { World } from './world.ts'

export const ref = (name: string) => ({ get_resource: name })
export const volume = (properties: object = {}, more: object = {}) => ({ type: 'Toy::volume', properties, ...more })
export const net = (properties: object = {}, more: object = {}) => ({ type: 'Toy::net', properties, ...more })
export const nested = (resources: object) => JSON.stringify({ heat_template_version: '2021-04-16', resources })

/** What a HeatStack that states neither field has. */
export const UNSTATED = { requireApproval: undefined, deletionPolicy: undefined }

/** A stack that is Ready, under the default policy, with an empty log. */
export async function builtFrom(given: Parameters<World['give']>, policy: Partial<Policy> = {}) {
  const world = new World({ ...UNSTATED, ...policy }).give(...given)
  const { readiness } = await world.settle()
  if (readiness.kind !== 'done') throw new Error(readiness.message)
  world.cloud.log.length = 0
  return world
}
