import { afterAll, beforeAll, vi } from 'vitest'
import { Application } from '../../../../testbed/argocd/application.ts'
import { type ArgoCd, startArgoCd } from '../../../../testbed/argocd/argo-cd.ts'
import type { FileChanges } from '../../../../testbed/argocd/repository.ts'
import { type Cluster, type KubeObject, type Namespace, startCluster } from '../../../../testbed/cluster/kubernetes.ts'
import { endToEnd } from '../../harness.ts'

export const PRUNE_LAST = ['ServerSideApply=true', 'PruneLast=true']

export function wave(number: number) {
  return { 'argocd.argoproj.io/sync-wave': String(number) }
}

/** A file for each object. */
export function filesOf(...objects: KubeObject[]): FileChanges {
  return Object.fromEntries(objects.map((object) => [`${object.metadata.name}.json`, JSON.stringify(object)]))
}

/** What the stack itself has begun and answered. */
export async function operationsOf(site: Namespace, name: string): Promise<string[]> {
  const { status } = await site.get('hs', name)
  return status.events
    .filter((event: KubeObject) => !event.path && /^REQUEST_|(?<!CHECK)_IN_PROGRESS$/.test(event.status))
    .map((event: KubeObject) => event.status)
}

/** The messages of the Warning Events with this reason. */
export async function warnings(site: Namespace, reason: string): Promise<string[]> {
  const events = await site.list('events', `--field-selector=type=Warning,reason=${reason}`)
  return events.map(({ message }) => message)
}

interface Options {
  readonly sites: number
  /** Starts a cluster, which Argo CD may deploy to as well, as the fixture `spareCluster` of one test. */
  readonly spareCluster?: boolean
}

/** An end-to-end `test` whose `app` deploys to its `site`. The file gets a cluster and an Argo CD of its own. */
export function withArgoCd({ sites, spareCluster }: Options) {
  const clusters: Cluster[] = []
  let argoCd: ArgoCd | undefined
  let spareUser: string | undefined
  afterAll(async () => {
    await argoCd?.stop()
    await Promise.all(clusters.map((cluster) => cluster.stop()))
  })
  const cluster = async () => {
    clusters.push(await startCluster({ controllerManager: true }))
    return clusters[0]!
  }
  // The operator's default.
  const test = endToEnd({ sites, cluster, args: ['--settle-time=3s'] })
  vi.setConfig({ maxConcurrency: sites, testTimeout: 600_000 })
  beforeAll(async () => {
    if (spareCluster) clusters.push(await startCluster())
    argoCd = await startArgoCd(clusters[0]!, ...clusters.slice(1))
  })
  return test.extend<{ argoCd: ArgoCd; spareCluster: Cluster; app: Application }>({
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
    argoCd: ({}, use) => use(argoCd!),
    async spareCluster({ task }, use) {
      spareUser ??= task.name
      if (spareUser !== task.name) throw new Error(`the spare cluster belongs to "${spareUser}", which may stop it`)
      await use(clusters[1]!)
    },
    async app({ site, task }, use) {
      const app = new Application(argoCd!, site)
      await use(app)
      const lines = task.result?.state === 'fail' ? argoCd!.logs().split('\n') : []
      for (const line of lines) if (line.includes(site.name)) console.log(line)
      await app.remove()
    },
  })
}

export type ArgoCdTest = ReturnType<typeof withArgoCd>
