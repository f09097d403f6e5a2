import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, loadAll } from 'js-yaml'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { CLOUD, credentials, type Site } from '../harness.ts'

export const TRACKED = 'app.kubernetes.io/instance=shop'

/** A copy of examples/gitops under an overlay, and what a GitOps tool does with it. */
export class Repository implements Disposable {
  readonly #folder = temporaryFolder('repository')
  readonly #site: Site
  readonly #flags: readonly string[]

  constructor(site: Site, side: 'client' | 'server' = 'server') {
    this.#site = site
    this.#flags = side === 'server' ? ['--server-side', '--force-conflicts', '--field-manager=argocd-controller'] : []
    cpSync('examples/gitops/base', join(this.#folder.path, 'base'), { recursive: true })
    writeFileSync(join(this.#folder.path, 'clouds.yaml'), credentials().stringData['clouds.yaml']!)
    this.commitRequests({})
  }

  /** Sets the annotations of the stack `web`. */
  commitRequests(requests: Record<string, string>) {
    const annotations = Object.fromEntries(
      Object.entries(requests).map(([name, value]) => [`heatstack.dev/${name}`, value]),
    )
    const patch = (name: string, operation: object) => ({
      target: { kind: 'HeatStack', name },
      patch: JSON.stringify([{ op: 'add', ...operation }]),
    })
    const overlay = {
      resources: ['base'],
      labels: [{ pairs: Object.fromEntries([TRACKED.split('=')]) }],
      secretGenerator: [{ name: 'openstack', files: ['clouds.yaml'] }],
      patches: [
        patch('.*', { path: '/spec/cloud/name', value: CLOUD.name }),
        patch('web', { path: '/metadata/annotations', value: annotations }),
      ],
    }
    writeFileSync(join(this.#folder.path, 'kustomization.yaml'), dump(overlay))
  }

  commit(path: string, edit: (text: string) => string) {
    const file = join(this.#folder.path, path)
    writeFileSync(file, edit(readFileSync(file, 'utf8')))
  }

  async build(): Promise<KubeObject[]> {
    return loadAll(await this.#site.kubectl(['kustomize', this.#folder.path]))
  }

  /** Applies everything, or the objects of these kinds. */
  async sync(...kinds: string[]) {
    if (kinds.length === 0) return this.#site.kubectl(['apply', ...this.#flags, '-k', this.#folder.path])
    const items = (await this.build()).filter(({ kind }) => kinds.includes(kind))
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items })
    return this.#site.kubectl(['apply', ...this.#flags, '-f', '-'], { input })
  }

  /** Deletes the tracked ConfigMaps and Secrets that are no longer built, and gives their names. */
  async prune(): Promise<string[]> {
    const id = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`
    const built = (await this.build()).map(id)
    const live = (await this.#site.list('configmaps,secrets', '-l', TRACKED)).map(id)
    const extra = live.filter((name) => !built.includes(name))
    await this.#site.kubectl(['delete', ...extra])
    return extra
  }

  diff() {
    return this.#site.tryKubectl(['diff', ...this.#flags, '-k', this.#folder.path])
  }

  [Symbol.dispose]() {
    this.#folder.remove()
  }
}

const COLLECTIONS = new Map([
  ['OS::Neutron::Net', ['network', 'networks']],
  ['OS::Neutron::Subnet', ['network', 'subnets']],
  ['OS::Nova::Server', ['compute', 'servers']],
] as const)

/** The paths of every object that the site's stacks ever had and that the cloud still has. */
export async function inCloud(site: Site): Promise<string[]> {
  const { cloud } = await testCloud()
  const rows = site.history.flatMap(({ status }) => status.resources ?? []).filter(({ physicalId }) => physicalId)
  const found = [...new Map(rows.map((row) => [row.physicalId, row])).values()].map(
    async ({ path, type, physicalId }) => {
      const [service, collection] = COLLECTIONS.get(type) ?? []
      return service && (await api(cloud, service).find([collection!, physicalId])) ? [path] : []
    },
  )
  return (await Promise.all(found)).flat().toSorted()
}
