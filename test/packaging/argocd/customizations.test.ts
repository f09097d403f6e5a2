import { cpSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { dump, load } from 'js-yaml'
import { afterAll, describe, expect, test } from 'vitest'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { act, CUSTOMIZATIONS, discover, health, mergePatch, runLua } from './argo.ts'

const folder = temporaryFolder('argocd')
afterAll(() => folder.remove())

const text = (...path: string[]) => readFileSync(join(CUSTOMIZATIONS, ...path), 'utf8')
const yaml = (...path: string[]): KubeObject => load(text(...path))
const toYaml = (value: unknown) => dump(value, { lineWidth: -1, sortKeys: true })

const ACTIONS = globSync('actions/*/action.lua', { cwd: CUSTOMIZATIONS })
  .map((path) => basename(dirname(path)))
  .toSorted()
const { discoveryTests, actionTests } = yaml('actions/action_test.yaml')

test.each(['string.len("a")', '("a"):len()', 'math.abs(1)', 'os.time()'])('the sandbox has no %s', async (call) => {
  const script = join(folder.path, 'probe.lua')
  writeFileSync(script, `return ${call}`)
  await expect(runLua(script, {})).rejects.toThrow(/attempt to index/)
})

describe('health', () => {
  test.each<KubeObject>(yaml('health_test.yaml').tests)('of $inputPath', async ({ inputPath, healthStatus }) => {
    expect(await health(yaml(inputPath))).toEqual(healthStatus)
  })

  test('of a manifest with no status is Progressing', async () => {
    expect((await health({ metadata: { name: 'web' } })).status).toBe('Progressing')
  })

  test('follows the conditions for a reason that is new', async () => {
    const stack = load(text('testdata/failed.yaml').replaceAll('reason: Failed', 'reason: SomethingNew'))
    expect(await health(stack)).toMatchObject({ status: 'Degraded', message: expect.stringMatching(/^SomethingNew/) })
  })
})

describe('actions', () => {
  test.each<KubeObject>(discoveryTests)('on offer for $inputPath', async ({ inputPath, result }) => {
    expect(await discover(yaml('actions', inputPath))).toEqual(result)
    expect(result.map(({ name }: KubeObject) => name)).toEqual(ACTIONS)
  })

  test.each<KubeObject>(actionTests.filter((each: KubeObject) => each.expectedOutputPath))(
    '$action on $inputPath writes its annotation and nothing else',
    async ({ action, inputPath, parameters, expectedOutputPath }) => {
      const before = yaml('actions', inputPath)
      const after = await act(action, before, parameters)
      const annotations = { [`heatstack.dev/${action}`]: expect.any(String) }
      expect(mergePatch(before, after)).toEqual({ metadata: { annotations } })
      await expect(toYaml(after)).toMatchFileSnapshot(join(CUSTOMIZATIONS, 'actions', expectedOutputPath))
    },
  )

  test.each<KubeObject>(actionTests.filter((each: KubeObject) => each.expectedErrorMessage))(
    '$action on $inputPath refuses: $expectedErrorMessage',
    async ({ action, inputPath, parameters, expectedErrorMessage }) => {
      await expect(act(action, yaml('actions', inputPath), parameters)).rejects.toThrow(new Error(expectedErrorMessage))
    },
  )
})

test('a deletion that awaits approval is Degraded, and can be approved', async () => {
  const stack = yaml('testdata/awaiting-approval.yaml')
  stack.metadata.deletionTimestamp = '2026-12-25T16:56:07Z'
  const plan = stack.status.plan.id
  expect((await health(stack)).status).toBe('Degraded')
  expect(await discover(stack)).toContainEqual(expect.objectContaining({ name: 'approve', disabled: false }))
  expect((await act('approve', stack, { plan })).metadata.annotations).toEqual({ 'heatstack.dev/approve': plan })
})

describe('the argocd-cm patch', () => {
  const definitions = ACTIONS.map((name) => ({ name, 'action.lua': text('actions', name, 'action.lua') }))
  const data = {
    'resource.customizations.health.heatstack.dev_HeatStack': text('health.lua'),
    'resource.customizations.actions.heatstack.dev_HeatStack': dump(
      { 'discovery.lua': text('actions/discovery.lua'), definitions },
      { lineWidth: -1 },
    ),
  }
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' } }

  test('holds the scripts as they are', async () => {
    const header = '# Generated from resource_customizations by `npm test -- test/packaging/argocd --update`.\n'
    const patch = header + dump({ ...configMap, data }, { lineWidth: -1 })
    await expect(patch).toMatchFileSnapshot('../../../argocd/argocd-cm.yaml')
  })

  test("adds to an install's own settings as a kustomize component", async () => {
    const own = { url: 'https://argocd.example.com' }
    const installed = { ...configMap, metadata: { name: 'argocd-cm', namespace: 'argocd' }, data: own }
    cpSync('argocd', join(folder.path, 'heatstack'), { recursive: true })
    writeFileSync(join(folder.path, 'install.yaml'), dump(installed))
    writeFileSync(join(folder.path, 'kustomization.yaml'), 'resources: [install.yaml]\ncomponents: [heatstack]\n')
    expect(load(await outputOf('kubectl', ['kustomize', folder.path]))).toEqual({
      ...installed,
      data: { ...own, ...data },
    })
  })
})
