import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, load, loadAll } from 'js-yaml'
import { afterAll, expect, test } from 'vitest'
import { customResourceDefinition } from '../../../src/api/crd.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf, run, temporaryFolder } from '../../../testbed/process/process.ts'
import { ALERTS, DASHBOARD_QUERIES, RULE_FILE } from './manifests.ts'

const folder = temporaryFolder('monitoring')
afterAll(() => folder.remove())

function write(name: string, text: string) {
  writeFileSync(join(folder.path, name), text)
  return join(folder.path, name)
}

async function build(path: string): Promise<KubeObject[]> {
  return loadAll(await outputOf('kubectl', ['kustomize', path]))
}

test('every alert passes promtool, fires when it should and is documented', async () => {
  const rules = write('rules.yaml', dump(RULE_FILE))
  expect(await outputOf('promtool', ['check', 'rules', '--lint-fatal', rules])).toContain(
    `${ALERTS.length} rules found`,
  )
  const cases = readFileSync('test/packaging/monitoring/alerts.yaml', 'utf8')
  const { stdout, stderr } = await run('promtool', ['test', 'rules', write('alerts.yaml', cases)])
  expect(stdout + stderr).toContain('SUCCESS')
  const fired = (load(cases) as KubeObject).tests
    .flatMap((each: KubeObject) => each.alert_rule_test ?? [])
    .flatMap((each: KubeObject) => (each.exp_alerts ? each.alertname : []))
  const names = ALERTS.map(({ alert }) => alert)
  expect(new Set(fired)).toEqual(new Set(names))
  expect(readFileSync('docs/monitoring.md', 'utf8').match(/(?<=^\| `)HeatStack\w+/gm)).toEqual(names)
})

test("the dashboard's queries are PromQL", async () => {
  const rules = DASHBOARD_QUERIES.map((expr, index) => ({ record: `query_${index}`, expr }))
  const file = write('dashboard.yaml', dump({ groups: [{ name: 'dashboard', rules }] }))
  expect(await outputOf('promtool', ['check', 'rules', file])).toContain(`${rules.length} rules found`)
})

test('the ServiceMonitor selects one Service of each program, at its metrics port', async () => {
  const [install, monitoring] = [await build('examples/heat-api-install'), await build('deploy/monitoring')]
  const { metadata, spec } = monitoring.find(({ kind }) => kind === 'ServiceMonitor')
  const selected = install.filter(
    (object) =>
      object.kind === 'Service' &&
      object.metadata.namespace === metadata.namespace &&
      Object.entries(spec.selector.matchLabels).every(([key, value]) => object.metadata.labels?.[key] === value) &&
      spec.selector.matchExpressions.every(({ key, values }: KubeObject) =>
        values.includes(object.metadata.labels[key]),
      ),
  )
  const ports = [{ name: spec.endpoints[0].port, targetPort: 'metrics' }]
  expect(selected).toMatchObject([
    { metadata: { name: 'heatstack-api-metrics' }, spec: { ports } },
    { metadata: { name: 'heatstack-metrics' }, spec: { ports } },
  ])
})

test('kube-state-metrics is told of fields that the CRD has, and gives the metric and labels that alerts use', () => {
  const [resource] = (load(readFileSync('deploy/monitoring/kube-state-metrics.yaml', 'utf8')) as KubeObject).spec
    .resources
  const { group, names, versions } = (customResourceDefinition() as KubeObject).spec
  expect(resource.groupVersionKind).toEqual({ group, kind: names.kind, version: versions[0].name })
  const [{ name, each }] = resource.metrics
  const { path, valueFrom, labelsFromPath } = each.gauge
  const list = path.reduce(
    (schema: KubeObject, key: string) => schema.properties[key],
    versions[0].schema.openAPIV3Schema,
  )
  expect(Object.keys(list.items.properties)).toEqual(
    expect.arrayContaining([valueFrom, ...Object.values(labelsFromPath)].flat()),
  )
  const expressions = ALERTS.map(({ expr }) => expr)
    .join()
    .match(/by \([^)]*\) \(kube_\w+/g)!
  expect(expressions).toHaveLength(2)
  for (const expression of expressions) {
    const [, ...words] = expression.match(/\w+/g)!
    expect(words.pop()).toBe(`${resource.metricNamePrefix}_${name}`)
    expect(Object.keys({ ...resource.labelsFromPath, ...labelsFromPath })).toEqual(expect.arrayContaining(words))
  }
})
