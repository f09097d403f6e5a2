import { expect, test } from 'vitest'
import { trackedBy } from '../../../src/api/tracking.ts'

test.for([
  ['Argo CD', { annotations: { 'argocd.argoproj.io/tracking-id': 'shop:heatstack.dev/HeatStack:shop/web' } }],
  ['Argo CD', { labels: { 'app.kubernetes.io/instance': 'shop' } }],
  ['Argo CD', { labels: { 'argocd.argoproj.io/instance': 'shop' } }],
  ['Flux', { labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop' } }],
  ['Flux', { labels: { 'app.kubernetes.io/instance': 'shop', 'helm.toolkit.fluxcd.io/name': 'shop' } }],
  ['an ApplySet', { labels: { 'applyset.kubernetes.io/part-of': 'applyset-abc-v1' } }],
  [undefined, { labels: { 'app.kubernetes.io/name': 'shop' }, annotations: { note: 'typed' } }],
  [undefined, {}],
] as const)('%s tracks an object with %j', ([tool, metadata]) => {
  expect(trackedBy(metadata)).toBe(tool)
})
