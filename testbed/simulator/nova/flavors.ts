import { listReply } from '../paging.ts'
import { ok, refuse, type Routes } from '../service.ts'
import type { Flavor } from '../tables/nova.ts'

const FLAVORS: readonly Flavor[] = [
  { id: '1', name: 'm1.tiny', vcpus: 1, ram: 512, disk: 1 },
  { id: '2', name: 'm1.small', vcpus: 1, ram: 2048, disk: 20 },
  { id: '3', name: 'm1.medium', vcpus: 2, ram: 4096, disk: 40 },
  { id: '4', name: 'm1.large', vcpus: 4, ram: 8192, disk: 80 },
  { id: '5', name: 's1-1', vcpus: 1, ram: 1024, disk: 10 },
  { id: '6', name: 'impossible', vcpus: 1, ram: 512, disk: 1 },
]

export const NO_VALID_HOST = 'No valid host was found. '

export function fitsTheHost({ name }: Flavor): boolean {
  return name !== 'impossible'
}

export function requireFlavor(id: string, status: number): Flavor {
  return FLAVORS.find((flavor) => flavor.id === id) ?? refuse(status, `Flavor ${id} could not be found.`)
}

export const flavorRoutes: Routes = {
  'GET flavors': (call) => listReply(call, 'flavors', FLAVORS, ({ id, name }) => ({ id, name })),
  'GET flavors/detail': (call) => listReply(call, 'flavors', FLAVORS, (flavor) => flavor),
  'GET flavors/:': (_, id) => ok({ flavor: requireFlavor(id, 404) }),
}
