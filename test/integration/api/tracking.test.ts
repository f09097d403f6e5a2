import { expect, test } from 'vitest'
import { argoCdApplicationOf, trackedBy } from '../../../src/api/tracking.ts'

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

const trackingId = (instance: string) => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `${instance}:heatstack.dev/HeatStack:shop/web` },
})

test.for([
  [trackingId('shop'), { name: 'shop' }],
  [trackingId('team-a_shop.prod'), { namespace: 'team-a', name: 'shop.prod' }],
  [{ ...trackingId('shop'), labels: { 'app.kubernetes.io/instance': 'release' } }, { name: 'shop' }],
  [{ labels: { 'app.kubernetes.io/instance': 'release', 'argocd.argoproj.io/instance': 'shop' } }, { name: 'shop' }],
  [{ labels: { 'app.kubernetes.io/instance': 'shop', 'helm.toolkit.fluxcd.io/name': 'shop' } }, undefined],
  [{ labels: { 'app.kubernetes.io/instance': 'shop' } }, { name: 'shop', isGuess: true }],
  [trackingId('shop,metadata.namespace!=x'), undefined],
  [trackingId(''), undefined],
  [{}, undefined],
] as const)('%j names the Application %j', ([metadata, application]) => {
  expect(argoCdApplicationOf(metadata)).toEqual(application)
})
