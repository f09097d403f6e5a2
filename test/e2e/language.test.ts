import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { KubeObject } from '../../testbed/cluster/kubernetes.ts'
import { endToEnd, heatStack, PATIENCE, ready } from './harness.ts'

const test = endToEnd({ sites: 1 })

const FOLDER = join(import.meta.dirname, '../conformance/language')

/** Of each topic, the first case that Heat answered and the first that it refused. */
function sample(): KubeObject[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.jsonl'))
    .flatMap((file) => {
      const lines = readFileSync(join(FOLDER, file), 'utf8').trim().split('\n')
      const cases = lines.map((line) => JSON.parse(line))
      return ['outputs', 'error'].flatMap((kind) => cases.find((item) => kind in item.expect) ?? [])
    })
}

function toStack({ template, files = {}, environments = [], parameters }: KubeObject, index: number) {
  return heatStack(`case-${index}`, {
    template: { inline: template },
    files: Object.fromEntries(Object.entries<string>(files).map(([path, inline]) => [path, { inline }])),
    environments: environments.map((inline: string) => ({ inline })),
    parameters,
  })
}

function outcome(stack: KubeObject): unknown {
  const { reason } = ready(stack) ?? {}
  if (!reason || reason === 'Progressing') return undefined
  return reason === 'Succeeded' && !stack.status.outputErrors ? (stack.status.outputs ?? {}) : 'error'
}

test("a sample of the language cases gives Heat's answers through a HeatStack", async ({ site }) => {
  const cases = sample()
  expect(cases.length).toBeGreaterThan(60)
  // `kubectl apply` would drop the nulls among the parameters.
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: cases.map(toStack) })
  await site.kubectl(['create', '--validate=false', '-f', '-'], { input })
  const outcomes = () =>
    cases.map(({ id }, index) => {
      const stack = site.history.findLast(({ metadata }) => metadata.name === `case-${index}`)
      return [id, stack && outcome(stack)]
    })
  await expect.poll(() => outcomes().filter(([, result]) => result === undefined), PATIENCE).toEqual([])
  expect(Object.fromEntries(outcomes())).toEqual(
    Object.fromEntries(cases.map((item) => [item.id, item.expect.outputs ?? 'error'])),
  )
})
