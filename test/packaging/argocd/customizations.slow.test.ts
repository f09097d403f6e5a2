import { cpSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { dump, load } from 'js-yaml'
import { afterAll, describe, expect, test } from 'vitest'
import { argoCdPatch } from '../../../scripts/argocd-patch.ts'
import { CUSTOMIZATIONS, health, listActions, runAction } from '../../../testbed/argocd/resource-overrides.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'

const folder = temporaryFolder('argocd')
afterAll(() => folder.remove())

const text = (...path: string[]) => readFileSync(join(CUSTOMIZATIONS, ...path), 'utf8')
const yaml = (...path: string[]): KubeObject => load(text(...path))
const toYaml = (value: unknown) => dump(value, { lineWidth: -1, sortKeys: true })

const ACTIONS = globSync('actions/*/action.lua', { cwd: CUSTOMIZATIONS })
  .map((path) => basename(dirname(path)))
  .toSorted()
const { discoveryTests, actionTests } = yaml('actions/action_test.yaml')

describe('the argocd-cm patch', () => {
  const { data, ...configMap }: KubeObject = load(argoCdPatch())

  test('is what `npm run generate` writes', () => {
    expect(readFileSync('argocd/argocd-cm.yaml', 'utf8')).toBe(argoCdPatch())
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

describe('health', () => {
  test.each<KubeObject>(yaml('health_test.yaml').tests)('of $inputPath', async ({ inputPath, healthStatus }) => {
    expect(await health(yaml(inputPath))).toEqual(healthStatus)
  })

  test('of a manifest with no status is Progressing', async () => {
    expect(
      (await health({ apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: 'web' } })).status,
    ).toBe('Progressing')
  })

  test('follows the conditions for a reason that is new', async () => {
    const stack = load(text('testdata/failed.yaml').replaceAll('reason: Failed', 'reason: SomethingNew'))
    expect(await health(stack)).toMatchObject({ status: 'Degraded', message: expect.stringMatching(/^SomethingNew/) })
  })

  test('is never Suspended, which would hold a sync, even for a reason that is new', async () => {
    const stack = load(text('testdata/paused.yaml').replaceAll('reason: Paused', 'reason: SomethingNew'))
    expect((await health(stack)).status).toBe('Degraded')
  })

  test.each([
    ['test: Nova did not answer', 'Progressing'],
    ['test-2: not one of its resources', 'Degraded'],
    ["The stack's state cannot be written: exceeded quota", 'Degraded'],
    ['Cannot write spec.outputsTo: exceeded quota', 'Degraded'],
  ])('of a stack that retries with "%s" is %s', async (message, status) => {
    const stack = yaml('testdata/progressing.yaml')
    for (const condition of stack.status.conditions)
      Object.assign(condition, { reason: 'ProgressingWithRetry', message })
    expect(await health(stack)).toEqual({ status, message: `ProgressingWithRetry: ${message}` })
  })
})

describe('actions', () => {
  test.each<KubeObject>(discoveryTests)('on offer for $inputPath', async ({ inputPath, result }) => {
    expect(await listActions(yaml('actions', inputPath))).toEqual(
      result.map(({ name, disabled }: KubeObject) => ({ name, disabled })),
    )
    expect(result.map(({ name }: KubeObject) => name)).toEqual(ACTIONS)
  })

  test.each<KubeObject>(actionTests.filter((each: KubeObject) => each.expectedOutputPath))(
    '$action on $inputPath writes its annotation and nothing else',
    async ({ action, inputPath, parameters, expectedOutputPath }) => {
      const before = yaml('actions', inputPath)
      const after = await runAction(action, before, parameters)
      const annotations = { ...before.metadata.annotations, [`heatstack.dev/${action}`]: expect.any(String) }
      expect(after).toEqual({ ...before, metadata: { ...before.metadata, annotations } })
      await expect(toYaml(after)).toMatchFileSnapshot(join(CUSTOMIZATIONS, 'actions', expectedOutputPath))
    },
  )

  test.each<KubeObject>(actionTests.filter((each: KubeObject) => each.expectedErrorMessage))(
    '$action on $inputPath refuses: $expectedErrorMessage',
    async ({ action, inputPath, parameters, expectedErrorMessage }) => {
      await expect(runAction(action, yaml('actions', inputPath), parameters)).rejects.toThrow(
        new Error(expectedErrorMessage),
      )
    },
  )
})

test('a deletion that awaits approval can be approved', async () => {
  const stack = yaml('testdata/awaiting-approval.yaml')
  stack.metadata.deletionTimestamp = '2026-12-25T16:56:07Z'
  const plan = stack.status.plan.id
  expect(await listActions(stack)).toContainEqual(expect.objectContaining({ name: 'approve', disabled: false }))
  expect((await runAction('approve', stack, { plan })).metadata.annotations).toEqual({ 'heatstack.dev/approve': plan })
})
