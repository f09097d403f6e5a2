import { dump } from 'js-yaml'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { CLOUD, credentials, type Site } from '../harness.ts'

export const EXAMPLE_BASE = 'examples/gitops/base'
/** The paths of the example's objects in the cloud. */
export const EVERYTHING = ['net', 'subnet', 'web/server']

export interface Overlay {
  /** By stack. */
  readonly annotations?: Record<string, Record<string, string>>
  /** More fields of the kustomization. */
  readonly more?: object
}

/** The files that point a copy of the example, in the folder `base`, at the test's cloud. */
export function overlay({ annotations = {}, more }: Overlay = {}): Record<string, string> {
  const patch = (name: string, path: string, value: unknown) => ({
    target: { kind: 'HeatStack', name },
    patch: JSON.stringify([{ op: 'add', path, value }]),
  })
  const kustomization = {
    resources: ['base'],
    secretGenerator: [{ name: 'openstack', files: ['clouds.yaml'] }],
    patches: [
      patch('.*', '/spec/cloud/name', CLOUD.name),
      ...Object.entries(annotations).map(([name, value]) => patch(name, '/metadata/annotations', value)),
    ],
    ...more,
  }
  return { 'kustomization.yaml': dump(kustomization), 'clouds.yaml': credentials().stringData['clouds.yaml']! }
}

const COLLECTIONS = new Map([
  ['OS::Neutron::Net', ['network', 'networks']],
  ['OS::Neutron::Subnet', ['network', 'subnets']],
  ['OS::Nova::Server', ['compute', 'servers']],
  ['OS::Cinder::Volume', ['volume', 'volumes']],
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
