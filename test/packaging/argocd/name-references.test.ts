import { cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, loadAll } from 'js-yaml'
import { expect, onTestFinished, test } from 'vitest'
import { customResourceDefinition } from '../../../src/api/crd.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'

/** A value for the schema in which every field that refers to an object names one of its kind. */
function everyReference(schema: KubeObject): unknown {
  const [, kind] = /^The name of a (\w+) in the stack's namespace/.exec(schema.description ?? '') ?? []
  if (kind) return `some-${kind.toLowerCase()}`
  if (schema.properties?.kind?.enum?.includes('GitRepository')) return { kind: 'GitRepository', name: 'some-source' }
  if (schema.properties?.from && schema.properties.stack) return { stack: 'some-heatstack' }
  if (schema.items) return [everyReference(schema.items)]
  const fields =
    schema.properties ?? (schema.additionalProperties && { 'lib/server.yaml': schema.additionalProperties })
  return Object.fromEntries(Object.entries(fields ?? {}).map(([name, field]) => [name, everyReference(field)]))
}

test("the example's nameReference follows every field of the CRD that names an object", async () => {
  const { schema } = (customResourceDefinition() as KubeObject).spec.versions[0]
  const spec = everyReference(schema.openAPIV3Schema.properties.spec)
  const folder = temporaryFolder('references')
  onTestFinished(() => folder.remove())
  const stack = { apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: 'some-heatstack' }, spec }
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', metadata: { name: 'some-source' } }
  const overlay = {
    resources: ['base', 'stack.yaml'],
    namePrefix: 'prod-',
    configMapGenerator: [{ name: 'some-configmap' }],
    secretGenerator: [{ name: 'some-secret' }],
  }
  cpSync('examples/gitops/base', join(folder.path, 'base'), { recursive: true })
  writeFileSync(join(folder.path, 'stack.yaml'), `${dump(stack)}---\n${dump(source)}`)
  writeFileSync(join(folder.path, 'kustomization.yaml'), dump(overlay))

  const built: KubeObject[] = loadAll(await outputOf('kubectl', ['kustomize', folder.path]))
  const renamed = (name: string) => built.find(({ metadata }) => metadata.name.startsWith(`prod-${name}`))
  const text = JSON.stringify(spec)
  expect(text.match(/"name":"some-/g)!.length).toBeGreaterThan(10)
  const expected = text.replace(/some-\w+/g, (name) => renamed(name).metadata.name)
  expect(renamed('some-heatstack').spec).toEqual(JSON.parse(expected))
})
