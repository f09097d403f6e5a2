import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { expect, onTestFinished, test, vi } from 'vitest'
import { loadKubeconfig } from '../../../src/kube/kubeconfig/load.ts'
import { proxyFor } from '../../../src/runtime/proxy-variables.ts'

const PROXY = 'http://proxy.test:3128'

test.each([
  ['https://kube.example.test', '', PROXY],
  ['http://kube.example.test', '', undefined],
  ['https://localhost:6443', '', undefined],
  ['https://127.0.0.2:6443', '', undefined],
  ['https://[::1]:6443', '', undefined],
  ['https://kube.example.test', '*', undefined],
  ['https://kube.example.test', 'other.test, Example.test', undefined],
  ['https://kube.example.test', '*.example.test', undefined],
  ['https://example.test', '.example.test', PROXY],
  ['https://badexample.test', 'example.test', PROXY],
  ['https://example.test', 'example.test:443', undefined],
  ['https://example.test:6443', 'example.test:443', PROXY],
  ['https://10.96.0.1', '10.0.0.0/8', undefined],
  ['https://10.96.0.1', '10.96.0.1:443', undefined],
  ['https://10.96.0.1', '10.97.0.0/16,fd00::/8,0.1', PROXY],
  ['https://[fd00::1]', 'fd00::/8', undefined],
])('%s with no_proxy=%j goes through %s', (server, no_proxy, expected) => {
  expect(proxyFor(new URL(server), { HTTPS_PROXY: 'proxy.test:3128', no_proxy })).toBe(expected)
})

test('a Pod reaches its own API server without the proxy', () => {
  const exists = vi.spyOn(fs, 'existsSync').mockImplementation((path) => String(path).endsWith('serviceaccount/token'))
  syncBuiltinESMExports()
  onTestFinished(() => {
    exists.mockRestore()
    syncBuiltinESMExports()
  })
  const variables = { KUBERNETES_SERVICE_HOST: 'kube.test', KUBERNETES_SERVICE_PORT: '443', HTTPS_PROXY: PROXY }
  const cluster = loadKubeconfig({}, variables).getCurrentCluster()
  expect(cluster).toMatchObject({ server: 'https://kube.test:443', proxyUrl: undefined })
})
