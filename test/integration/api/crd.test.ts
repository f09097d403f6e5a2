import { beforeAll, describe, expect, test } from 'vitest'
import { customResourceDefinition } from '../../../src/api/crd.ts'
import { policyOf } from '../../../src/api/heat-stack.ts'
import { specSchema } from '../../../src/api/spec.ts'
import { type KubeObject, type Namespace, sharedCluster } from '../../../testbed/cluster/kubernetes.ts'

function undescribed(schema: KubeObject, path: string): string[] {
  const inner = schema.items ?? schema.additionalProperties
  return [
    ...(inner ? undescribed(inner, path) : []),
    ...Object.entries<KubeObject>(schema.properties ?? {}).flatMap(([name, field]) => [
      ...(field.description ? [] : [`${path}.${name}`]),
      ...undescribed(field, `${path}.${name}`),
    ]),
  ]
}

describe('the CRD', () => {
  let ns: Namespace
  beforeAll(async () => {
    ns = await (await sharedCluster()).namespace()
  })

  const submit = (spec: object) => {
    const object = { apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: 'web' }, spec }
    return ns.tryKubectl(['create', '--dry-run=server', '-o', 'json', '-f', '-'], { input: JSON.stringify(object) })
  }

  test('describes every field', () => {
    const [version] = (customResourceDefinition() as KubeObject).spec.versions
    // Kubernetes allows no description of metadata.
    expect(undescribed(version.schema.openAPIV3Schema, '')).toEqual(['.metadata'])
  })

  test("gives the operator's own defaults, and a status that does not read as healthy", async () => {
    const given = { template: { inline: '' } }
    const { spec, status } = JSON.parse((await submit(given)).stdout)
    expect(spec).toEqual(specSchema.parse(given))
    expect(policyOf(spec)).toMatchObject({
      timeoutMillis: 3_600_000,
      drift: { mode: 'Detect', intervalMillis: 600_000 },
    })
    expect(status).toEqual({ observedGeneration: -1 })
  })

  test("takes Go's durations", () => {
    const spec = specSchema.parse({ template: { inline: '' }, timeout: '1h30m', retryInterval: '1.5s500ms' })
    expect(policyOf(spec)).toMatchObject({ timeoutMillis: 5_400_000, retryIntervalMillis: 2000 })
  })

  test.for<[object, string]>([
    [{ template: {} }, 'give exactly one of inline, configMapKeyRef, secretKeyRef, url'],
    [{ template: { inline: { heat_template_version: 'x' } } }, 'spec.template.inline'],
    [{ template: { url: 'file:///template.yaml' } }, 'spec.template.url'],
    [{ files: { a: { inline: '', url: 'https://example.test/a' } } }, 'give exactly one of'],
    [{ filesFrom: [{ prefix: 'a/' }] }, 'give exactly one of configMapRef, secretRef'],
    [{ template: { inline: '', secretRef: { name: 'a' } } }, 'secretRef is the login for a url'],
    [{ outputsTo: { labels: { 'not a key': '' } } }, 'a key must be a name'],
    [{ outputsTo: { labels: { a: 'not a value' } } }, 'spec.outputsTo.labels.a'],
    [{ outputsTo: { labels: { 'heatstack.dev/state-of': 'a' } } }, "the operator's own"],
    [{ outputsTo: { annotations: { 'argocd.argoproj.io/tracking-id': 'a' } } }, 'would prune'],
    [{ parametersFrom: [{ name: 'a' }] }, 'give exactly one of secretKeyRef, configMapKeyRef, stackOutputRef'],
    [{ dependsOn: [{ name: 'other/base' }] }, 'spec.dependsOn[0].name'],
    [{ timeout: '0s' }, 'must be at least 1s'],
    [{ drift: { interval: '1 day' } }, 'spec.drift.interval'],
    [{ deletionPolicy: 'Retain' }, 'supported values'],
  ])('refuses %j', async ([spec, message]) => {
    expect((await submit({ template: { inline: '' }, ...spec })).stderr).toContain(message)
  })
})
