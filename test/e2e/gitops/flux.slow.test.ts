import { createHash } from 'node:crypto'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { webServer } from '../../../testbed/cloud/web-server.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { objectsIn } from '../../../testbed/operator/install.ts'
import { outputOf, temporaryFolder } from '../../../testbed/process/process.ts'
import { folderOf, HEAD, kubectlHeat } from '../../unit/cli/plugin.ts'
import { CLOUD, credentials, endToEnd } from '../harness.ts'
import { EXAMPLE_BASE, inCloud } from './example.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

const SYNC = 'examples/flux/sync.yaml'
const SCRIPT = 'rm -rf "${DIR}/" "${flavor}"\n'

/** What kustomize-controller would apply for the example's Kustomization, substitution included. */
async function fluxBuild(path: string): Promise<KubeObject[]> {
  const args = [
    'build',
    'kustomization',
    'shop',
    '-n',
    'shop',
    '--path',
    path,
    '--kustomization-file',
    SYNC,
    '--dry-run',
  ]
  return objectsIn(await outputOf('flux', args, { env: { KUBECONFIG: '/dev/null' } }))
}

test("Flux's substitution leaves the generated ConfigMaps of the kustomize example alone", async () => {
  const folder = folderOf({})
  cpSync(EXAMPLE_BASE, folder, { recursive: true })
  writeFileSync(join(folder, 'scripts/boot.sh'), SCRIPT)
  const script = async () => (await fluxBuild(folder)).find(({ data }) => data?.['boot.sh']).data['boot.sh']
  expect(await script()).toBe(SCRIPT)

  const kustomization = join(folder, 'kustomization.yaml')
  writeFileSync(kustomization, readFileSync(kustomization, 'utf8').replace('substitute: disabled', 'other: x'))
  expect(await script()).toBe('rm -rf "/" "m1.tiny"\n')
})

test("Flux's substitution leaves the output of `kubectl heat manifest` alone", async () => {
  const cwd = folderOf({ 't.yaml': `${HEAD}outputs: {script: {value: {get_file: boot.sh}}}\n`, 'boot.sh': SCRIPT })
  const { stdout } = await kubectlHeat(cwd, 'manifest', 'web', '-t', 't.yaml')
  const [stack] = await fluxBuild(folderOf({ 'stack.yaml': stdout }))
  expect(stack.spec.files['boot.sh'].inline).toBe(SCRIPT)
})

test('the operator builds what Flux makes of the example', async ({ site, suite, onTestFinished }) => {
  const folder = temporaryFolder('artifact')
  onTestFinished(() => folder.remove())
  await outputOf('tar', ['-czf', join(folder.path, 'artifact.tar.gz'), '-C', 'examples/flux', '.'])
  const bytes = readFileSync(join(folder.path, 'artifact.tar.gz'))
  const origin = await webServer((_request, response) => void response.end(bytes), onTestFinished)

  // This does source-controller's part: a GitRepository whose status names the artifact.
  const [source] = objectsIn(readFileSync(SYNC, 'utf8'))
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const [group, version] = source.apiVersion.split('/')
  await site.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `gitrepositories.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: source.kind, plural: 'gitrepositories' },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  })
  await suite.cluster.waitForCrd(`gitrepositories.${group}`)
  const { name } = source.metadata
  const artifact = {
    url: `${origin}/gitrepository/${site.name}/${name}/latest.tar.gz`,
    digest: `sha256:${createHash('sha256').update(bytes).digest('hex')}`,
  }
  const stacks = await fluxBuild('examples/flux/stacks')
  for (const stack of stacks) {
    stack.metadata.namespace = site.name
    stack.spec.cloud.name = CLOUD.name
  }
  await suite.start([site], `--flux-source-host=${new URL(origin).host}`)
  await site.apply(credentials(), { ...source, metadata: { name }, status: { artifact } }, ...stacks)

  expect((await site.until('web', 'Succeeded')).spec.parameters.flavor).toBe('m1.tiny')
  expect(await inCloud(site)).toEqual(['net', 'server', 'subnet'])
  await site.kubectl(['delete', 'hs', '--all', '--timeout=200s'])
  expect(await inCloud(site)).toEqual([])
})
