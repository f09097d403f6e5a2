import { readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { parseFlags as parseOperatorFlags } from '../../../src/controller/config/flags.ts'
import { parseFlags } from '../../../src/heat-api/config/flags.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { CUSTOMISED, HEAT_API, rendered } from '../../../testbed/operator/chart.ts'

const named = (objects: KubeObject[], wanted: string, name = 'heatstack-api') =>
  objects.find(({ kind, metadata }) => kind === wanted && metadata.name === name)

const containerOf = (objects: KubeObject[], name?: string) =>
  named(objects, 'Deployment', name).spec.template.spec.containers[0]

const LIMIT_FLAGS = Object.keys(DEFAULT_LIMITS).map(
  (limit) => `max-${limit.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
)

test("the API gets the operator's namespaces, signal URL, networks and limits, and none of its other flags", async () => {
  const extraArgs = [
    ...LIMIT_FLAGS.map((flag, index) => `--${flag}=${1000 + index}`),
    '--allow-network=198.51.100.0/24',
    '--settle-time=1s',
  ]
  const heatApi = { ...HEAT_API, region: 'north', extraArgs: ['--max-requests-per-second=7'] }
  const objects = await rendered({ ...CUSTOMISED, extraArgs, heatApi })
  const operator = parseOperatorFlags(containerOf(objects, 'heatstack-operator-rest').args)
  const { namespace, signalUrl, allowNetwork, limits, logLevel } = operator
  expect(limits.resources).not.toBe(DEFAULT_LIMITS.resources)
  expect(parseFlags(containerOf(objects).args)).toMatchObject({
    namespace,
    signalUrl,
    allowNetwork,
    limits,
    logLevel,
    authUrl: HEAT_API.authUrl,
    region: 'north',
    maxRequestsPerSecond: 7,
  })
})

test('the API follows a limit that the operator gets as a variable, and keeps the other variables', async () => {
  const env = [{ name: 'HEATSTACK_MAX_RESOURCES', value: '12' }, ...CUSTOMISED.env]
  const container = containerOf(await rendered({ env, heatApi: HEAT_API }))
  expect(container.env).toEqual(expect.arrayContaining(CUSTOMISED.env))
  for (const { name, value } of container.env) vi.stubEnv(name, value)
  expect(parseFlags(container.args).limits.resources).toBe(12)
})

test("the API's Pods are placed as the operator's are, and each Service selects one program", async () => {
  const objects = await rendered({ ...CUSTOMISED, heatApi: HEAT_API })
  const { metadata, spec } = named(objects, 'Deployment').spec.template
  const { imagePullSecrets, priorityClassName, nodeSelector, tolerations, affinity } = CUSTOMISED
  expect(spec).toMatchObject({ imagePullSecrets, priorityClassName, nodeSelector, tolerations, affinity })
  expect(spec.volumes).toMatchObject([{ name: 'ca' }, { secret: { secretName: 'heatstack-api-tls' } }])
  const selecting = objects.filter(
    (object) =>
      object.kind === 'Service' &&
      Object.entries(object.spec.selector).every(([label, value]) => metadata.labels[label] === value),
  )
  expect(selecting.map((service) => service.metadata.name)).toEqual(['heatstack-api', 'heatstack-api-metrics'])
})

test("behind an Ingress that ends TLS, links have the Ingress's URL and probes are plain", async () => {
  const ingress = { enabled: true, host: 'heat.example.com', tlsSecret: 'outer' }
  const objects = await rendered({ heatApi: { ...HEAT_API, tlsSecret: '', ingress } })
  const { args, readinessProbe } = containerOf(objects)
  expect(parseFlags(args)).toMatchObject({ url: 'https://heat.example.com' })
  expect(parseFlags(args).tlsCert).toBeUndefined()
  expect(readinessProbe.httpGet).toEqual({ path: '/readyz', port: 'api' })
  expect(named(objects, 'Ingress').spec.rules[0].http.paths[0].backend.service).toEqual({
    name: 'heatstack-api',
    port: { name: named(objects, 'Service').spec.ports[0].name },
  })
})

test("the API starts Node as the image's entry point does", async () => {
  const entrypoint = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(readFileSync('Dockerfile', 'utf8'))![1]!)
  const { command } = containerOf(await rendered({ heatApi: HEAT_API }))
  expect(command).toEqual(entrypoint.with(-1, '/app/bin/heatstack-api.js'))
})
