import { expect, test } from 'vitest'
import { type SpecInput, specSchema } from '../../../src/api/spec.ts'
import { checkManagedEdit } from '../../../src/client/change/managed-edit.ts'

const SPEC = { template: { inline: 'a' }, parameters: { size: 1 } }
const applied = (spec: object) => ({
  annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }) },
})
const serverSide = (manager: string) => ({
  managedFields: [{ manager, operation: 'Apply', fieldsV1: { 'f:spec': { 'f:parameters': { 'f:size': {} } } } }],
})

const EDITS: Partial<SpecInput>[] = [
  { parameters: { size: 2 } },
  { parameters: { size: 1, other: 'x' } },
  { powerState: 'Suspended' },
  {},
]

function outcome(metadata: object, edit: Partial<SpecInput>) {
  const spec = specSchema.parse(SPEC)
  const stack = {
    metadata: { name: 's', namespace: 'n', uid: 'u', resourceVersion: '1', ...metadata },
    spec,
    status: { observedGeneration: 1 },
  }
  try {
    return checkManagedEdit(stack, { ...spec, ...edit }) === undefined ? 'done' : 'warned'
  } catch (error) {
    return /managed by (.*), so nothing was changed/.exec(String(error))![1]
  }
}

test.each<[string, object]>([
  ['Argo CD', { annotations: { 'argocd.argoproj.io/tracking-id': 'x' } }],
  ['Argo CD', { labels: { 'app.kubernetes.io/instance': 'x' } }],
  ['Flux', { labels: { 'kustomize.toolkit.fluxcd.io/name': 'x' }, ...serverSide('kustomize-controller') }],
  ['an ApplySet', { labels: { 'applyset.kubernetes.io/part-of': 'x' } }],
  ['Helm', { labels: { 'app.kubernetes.io/instance': 'x', 'app.kubernetes.io/managed-by': 'Helm' } }],
])('every change to a stack of %s is refused', (tool, metadata) => {
  expect(EDITS.map((edit) => outcome(metadata, edit))).toEqual([tool, tool, tool, 'done'])
})

test.each<[string, object, string[]]>([
  ['kubectl apply', applied(SPEC), ['warned', 'kubectl apply', 'done', 'done']],
  ['server-side apply', serverSide('Terraform'), ['Terraform', 'Terraform', 'done', 'done']],
  ["import's manifest", applied({ ...SPEC, adopt: { resources: {} } }), ['done', 'done', 'done', 'done']],
  ['no tool', {}, ['done', 'done', 'done', 'done']],
])('after %s, only edits that the next apply would not undo are refused', (_, metadata, expected) => {
  expect(EDITS.map((edit) => outcome(metadata, edit))).toEqual(expected)
})
