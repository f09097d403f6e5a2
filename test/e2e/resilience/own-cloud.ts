import { expect, type TestContext } from 'vitest'
import {
  type SimulatedRequest,
  type Simulator,
  type SimulatorOptions,
  startSimulator,
} from '../../../testbed/simulator/index.ts'
import { CORE_OBJECTS, everyCoreType } from '../../../testbed/cloud/every-core-type.ts'
import { CLOUD, heatStack, PATIENCE, secret, type Site } from '../harness.ts'

type Context = Pick<TestContext, 'onTestFinished'> & { readonly site: Site }

/** Made by the cloud along with their parents, so no resource has their ids. */
const IMPLIED = ['ports', 'security-group-rules']

/** A simulator for one test, with its credentials in the test's namespace. */
export async function ownCloud({ site, onTestFinished }: Context, options?: SimulatorOptions): Promise<Simulator> {
  const cloud = await startSimulator(options)
  onTestFinished(() => cloud.stop())
  await site.apply(secret('openstack', { 'clouds.yaml': cloud.cloudsYaml }))
  return cloud
}

export function coreStack(metadata?: object) {
  const inline = JSON.stringify(everyCoreType('core', { userData: 'first', edition: 1 }))
  return heatStack('core', { cloud: CLOUD, template: { inline } }, metadata)
}

export function creates(collection: string) {
  return ({ method, path }: SimulatedRequest) => method === 'POST' && path === collection
}

/** Each process logs in for itself, so the token tells who sent a request. */
export function senders(requests: readonly SimulatedRequest[]): string[] {
  const tokens = requests.flatMap(({ headers }) => headers['x-auth-token'] ?? [])
  return tokens.filter((token, index) => token !== tokens[index - 1])
}

/** Keeps the first request that matches from the cloud until `release`. */
export function holdFirst(cloud: Simulator, matches: (request: SimulatedRequest) => boolean) {
  const [arrived, released] = [Promise.withResolvers<SimulatedRequest>(), Promise.withResolvers<void>()]
  const remove = cloud.intercept((request) => {
    if (!matches(request)) return undefined
    remove()
    arrived.resolve(request)
    return released.promise
  })
  return { arrived: arrived.promise, release: released.resolve }
}

/** The stack becomes Ready, and the cloud holds one of each of its objects and nothing that the stack does not know. */
export async function expectExactlyTheStack(site: Site, cloud: Simulator) {
  const { status } = await site.until('core', 'Succeeded')
  const counts = () => {
    const groups = Map.groupBy(cloud.census(), ({ collection }) => collection)
    return Object.fromEntries([...groups].map(([collection, objects]) => [collection, objects.length]))
  }
  await cloud.settled()
  expect(counts()).toEqual(CORE_OBJECTS)
  const known = status.resources.map(({ physicalId }: { physicalId: string }) => physicalId)
  expect(cloud.census().filter(({ collection, id }) => !IMPLIED.includes(collection) && !known.includes(id))).toEqual(
    [],
  )
}

export async function expectNothingLeft(site: Site, cloud: Simulator) {
  await site.waitForGone('hs', 'core', { timeoutMillis: PATIENCE.timeout })
  await cloud.settled()
  expect(cloud.census()).toEqual([])
  expect(await site.state()).toEqual([])
}

export function startDeleting(site: Site) {
  return site.kubectl(['delete', 'hs', 'core', '--wait=false'])
}
