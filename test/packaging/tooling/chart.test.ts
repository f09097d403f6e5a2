import { readdirSync, readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import { describe, expect, test } from 'vitest'
import { parseFlags } from '../../../src/controller/config/flags.ts'
import { CHART, CUSTOMISED, HEAT_API, MONITORING, rendered } from '../../../testbed/operator/chart.ts'
import { kustomized } from '../../../testbed/operator/install.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'

const HELMS_OWN = /^(app\.kubernetes\.io\/(instance|version|managed-by)|helm\.sh\/resource-policy)$/

const idOf = ({ kind, metadata }: KubeObject) => [kind, metadata.namespace, metadata.name].filter(Boolean).join('/')

/** Helm makes the namespace itself, and marks what belongs to a release. */
function comparable(objects: KubeObject[]) {
  const byId = Object.fromEntries(objects.filter(({ kind }) => kind !== 'Namespace').map((item) => [idOf(item), item]))
  return JSON.parse(JSON.stringify(byId), (key, value) =>
    HELMS_OWN.test(key) || (key === 'annotations' && Object.keys(value).length === 0) ? undefined : value,
  )
}

const ofKind = (objects: KubeObject[], wanted: string) => objects.filter(({ kind }) => kind === wanted)

describe('the chart gives the same objects as kustomize', () => {
  test.for<[string, object, string[]]>([
    ['by default', {}, ['deploy']],
    ['for chosen namespaces', { namespaces: ['team-a', 'team-b'] }, ['examples/namespaced-install']],
    ['with monitoring', { monitoring: MONITORING }, ['deploy', 'deploy/monitoring']],
    [
      "with Heat's API for all projects",
      {
        heatApi: { ...HEAT_API, allProjects: true },
        signals: { url: 'https://signals.example.com' },
        allowNetworks: ['192.0.2.0/24'],
      },
      ['examples/heat-api-install'],
    ],
    [
      "with Heat's API for chosen namespaces",
      { heatApi: HEAT_API, namespaces: ['team-a', 'team-b'] },
      ['examples/heat-api-namespaced-install'],
    ],
    [
      'behind a proxy, with a CA bundle',
      {
        heatApi: HEAT_API,
        namespaces: ['team-a', 'team-b'],
        proxy: { secret: 'heatstack-proxy' },
        caBundle: { configMap: 'heatstack-ca-bundle' },
      },
      ['examples/proxied-install'],
    ],
  ])('%s', async ([, values, folders]) => {
    const kustomize = await Promise.all(folders.map(kustomized))
    expect(comparable(await rendered(values))).toEqual(comparable(kustomize.flat()))
  })

  test("and has the package's version", () => {
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
    expect(load(readFileSync(`${CHART}/Chart.yaml`, 'utf8'))).toMatchObject({ version, appVersion: version })
  })
})

test("each shard gets flags that the operator takes, and Pods that no other shard's selector matches", async () => {
  const objects = await rendered(CUSTOMISED)
  const [large, rest] = ofKind(objects, 'Deployment').map(({ spec }) => spec)
  const { containers, ...pod } = large.template.spec
  expect(parseFlags(containers[0].args)).toMatchObject({
    leaderElect: true,
    selector: 'size in (large, huge)',
    namespace: ['team-a'],
    allowNetwork: CUSTOMISED.allowNetworks,
    logLevel: 'debug',
    limits: { resources: 20_000 },
    signalUrl: 'https://signals.example.com',
    signalTlsCert: '/etc/signal-tls/tls.crt',
    signalTlsKey: '/etc/signal-tls/tls.key',
  })
  expect(containers[0]).toMatchObject({
    image: `registry.example/heat@${CUSTOMISED.image.digest}`,
    env: CUSTOMISED.env,
    resources: { requests: { cpu: '100m' }, limits: { memory: '4Gi' } },
    volumeMounts: [{ name: 'ca' }, { name: 'signal-tls', mountPath: '/etc/signal-tls' }],
  })
  const { imagePullSecrets, priorityClassName, nodeSelector, tolerations, affinity, topologySpreadConstraints } =
    CUSTOMISED
  const placing = { priorityClassName, nodeSelector, tolerations, affinity, topologySpreadConstraints }
  expect(pod).toMatchObject({
    ...placing,
    imagePullSecrets,
    volumes: [{ name: 'ca' }, { secret: { secretName: 'inner' } }],
  })
  expect([large.replicas, rest.replicas, rest.template.spec.containers[0].resources.limits.memory]).toEqual([
    0,
    3,
    '1Gi',
  ])
  expect(large.template.metadata).toMatchObject({ labels: { team: 'platform' }, annotations: { g: 'h' } })
  expect(rest.template.metadata.labels).not.toMatchObject(large.selector.matchLabels)
  expect(ofKind(objects, 'PodDisruptionBudget').map(({ spec }) => spec.selector)).toEqual([
    large.selector,
    rest.selector,
  ])
  for (const { spec } of ofKind(objects, 'Service')) expect(rest.template.metadata.labels).toMatchObject(spec.selector)
})

test('a second release shares no object with the first', async () => {
  const off = { enabled: false }
  const everything = { monitoring: MONITORING, heatApi: { ...HEAT_API, allProjects: true } }
  const first = (await rendered(everything)).map(idOf)
  const second = await rendered({ ...everything, crd: off, admissionPolicy: off, userRoles: off }, 'blue')
  expect(second.map(idOf).filter((id) => first.includes(id))).toEqual([])
})

test("the chart passes on the cluster's name, and an Ingress without TLS when that is allowed", async () => {
  const signals = { allowHttp: true, ingress: { enabled: true, host: 'signals.example' } }
  const [{ spec }] = ofKind(await rendered({ clusterName: 'eu 1', signals }), 'Deployment')
  const flags = parseFlags(spec.template.spec.containers[0].args)
  expect(flags).toMatchObject({ clusterName: 'eu 1', signalUrl: 'http://signals.example' })
})

test('the operator and the API both get the proxy and the CA bundle', async () => {
  const proxy = { secret: 'way-out', noProxy: ['.corp.example', '10.0.0.0/8'], trustedHosts: ['old.example'] }
  const objects = await rendered({ heatApi: HEAT_API, proxy, caBundle: { configMap: 'roots', key: 'all.pem' } })
  const pods = ofKind(objects, 'Deployment').map(({ spec }) => spec.template.spec)
  expect(pods).toHaveLength(2)
  for (const { containers, volumes } of pods) {
    expect(containers[0].env).toEqual([
      { name: 'HEATSTACK_PROXY_TRUSTED_HOSTS', value: 'old.example' },
      { name: 'NO_PROXY', value: '.corp.example,10.0.0.0/8' },
      { name: 'NODE_EXTRA_CA_CERTS', value: '/etc/ca-bundle/ca.crt' },
    ])
    expect(containers[0].volumeMounts).toContainEqual({
      name: 'ca-bundle',
      mountPath: '/etc/ca-bundle',
      readOnly: true,
    })
    expect(containers[0].envFrom).toEqual([{ secretRef: { name: 'way-out' } }])
    const items = [{ key: 'all.pem', path: 'ca.crt' }]
    expect(volumes).toContainEqual({ name: 'ca-bundle', configMap: { name: 'roots', items } })
  }
  const [{ spec }] = ofKind(await rendered({ proxy: { https: 'http://proxy.example:3128' } }), 'Deployment')
  expect(spec.template.spec.containers[0].env).toEqual([{ name: 'HTTPS_PROXY', value: 'http://proxy.example:3128' }])
})

const shard = { name: 'a', selector: 'a=b' }

test.for<[object, string]>([
  [{ namespace: ['team-a'] }, 'namespace'],
  [{ allowNetworks: ['10.0.0.1'] }, 'allowNetworks'],
  [{ proxy: { https: 'http://me:secret@proxy.example' } }, 'proxy.secret'],
  [{ caBundle: { configMap: 'a', secret: 'b' } }, 'either configMap or secret'],
  [{ caBundle: { secret: 'b' }, env: CUSTOMISED.env }, 'NODE_EXTRA_CA_CERTS is also set'],
  [{ shards: [{ name: 'a' }] }, 'selector'],
  [{ shards: [shard, shard] }, 'two are named "a"'],
  [{ signals: { ingress: { enabled: true } } }, 'signals.ingress.host'],
  [{ signals: { ingress: { enabled: true, host: 'signals.example' } } }, 'clear text'],
  [{ signals: { url: 'http://signals.example' } }, 'clear text'],
  [{ heatApi: { enabled: true } }, 'heatApi.authUrl'],
  [{ heatApi: { ...HEAT_API, allProjects: true }, namespaces: ['team-a'] }, 'allProjects'],
  [{ heatApi: { ...HEAT_API, ingress: { enabled: true } } }, 'heatApi.ingress.host'],
  [{ heatApi: { ...HEAT_API, ingress: { enabled: true, host: 'heat.example' } } }, 'clear text'],
  [{ heatApi: { ...HEAT_API, tlsSecret: '' } }, 'clear text'],
  [{ heatApi: { ...HEAT_API, url: 'http://heat.example' } }, 'clear text'],
])('the chart refuses %j', async ([values, place]) => {
  await expect(rendered(values)).rejects.toThrow(new RegExp(`Error: [^]*${place}`))
})

test('the chart has no symbolic link, which Flux would drop', () => {
  const entries = readdirSync(CHART, { recursive: true, withFileTypes: true })
  expect(entries.filter((entry) => entry.isSymbolicLink())).toEqual([])
})

test('neither Argo CD nor Flux prunes the CRD', async () => {
  expect(ofKind(await rendered(), 'CustomResourceDefinition')[0].metadata.annotations).toEqual({
    'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    'helm.sh/resource-policy': 'keep',
  })
})

test('the Pod asks for no fixed user, which OpenShift would refuse', async () => {
  const pod = JSON.stringify(ofKind(await rendered(), 'Deployment')[0].spec.template.spec)
  expect(pod.match(/runAs\w+/g)).toEqual(['runAsNonRoot'])
})
