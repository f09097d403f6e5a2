import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { accepted, type Actor, ok, parse, refuse, requireAdmin, type Routes } from '../service.ts'
import type { VolumeType } from '../tables/cinder.ts'

export const DEFAULT_TYPE = '__DEFAULT__'

const creatable = z.object({ name: z.string(), extra_specs: z.record(z.string(), z.string()).default({}) })

export function addType({ simulation }: Actor, given: z.infer<typeof creatable>): VolumeType {
  if (simulation.cinder.types.count('name', given.name) > 0) refuse(409, `Volume Type ${given.name} already exists.`)
  return simulation.cinder.types.add({ id: randomUUID(), ...given })
}

export function requireType({ simulation }: Actor, nameOrId: string): VolumeType {
  const type = simulation.cinder.types.get(nameOrId) ?? simulation.cinder.types.where('name', nameOrId)[0]
  return type ?? refuse(404, `Volume type with name ${nameOrId} could not be found.`)
}

export function isMultiattach({ extra_specs }: VolumeType): boolean {
  return extra_specs.multiattach === '<is> True'
}

/** A type that asks for this protocol stands for Cinder's generic NFS backend. */
export function isOnNfs({ extra_specs }: VolumeType): boolean {
  return extra_specs.storage_protocol === 'nfs'
}

export const typeRoutes: Routes = {
  // The simulator has no volume groups, which would keep a type in use too.
  'GET groups/detail': () => ok({ groups: [] }),
  'GET types': ({ simulation }) => ok({ volume_types: simulation.cinder.types.all() }),
  'GET types/:': (call, id) => ok({ volume_type: requireType(call, id) }),
  'POST types'(call) {
    requireAdmin(call, 'volume_extension:type_create')
    return ok({ volume_type: addType(call, parse(z.object({ volume_type: creatable }), call.body).volume_type) })
  },
  'DELETE types/:'(call, id) {
    requireAdmin(call, 'volume_extension:type_delete')
    const { types, volumes } = call.simulation.cinder
    const type = requireType(call, id)
    if (volumes.all().some((volume) => volume.type === type)) refuse(400, 'Target volume type is still in use.')
    types.delete(type)
    return accepted()
  },
}
