// Gets what a task needs, then runs scripts/tasks/<task>.ts. This file and bootstrap/ run on Node 20 with no packages.
import { spawn } from 'node:child_process'
import { constants } from 'node:os'
import { join } from 'node:path'
import { ensurePackages } from './bootstrap/packages.js'
import { ensureTools, SetupError } from './bootstrap/tools.js'

const ROOT = join(import.meta.dirname, '..')
const KUBERNETES = ['etcd', 'kube-apiserver', 'kubectl']
// Bubblewrap, which keeps Argo CD's controller off the network, exists only for Linux.
const ARGO_CD = ['argocd', 'redis-server', 'kustomize', ...(process.platform === 'linux' ? ['bwrap'] : [])]

/** @type {ReadonlyMap<string, readonly string[]>} */
const NEEDS = new Map([
  ['demo', KUBERNETES],
  ['screenshot', KUBERNETES],
  ['test', [...KUBERNETES, 'kube-controller-manager', ...ARGO_CD, 'flux', 'helm', 'promtool', 'zsh', 'fish']],
  ['test-openstack', [...KUBERNETES, 'kube-controller-manager', ...ARGO_CD]],
  ['test-package', KUBERNETES],
  ['test-image', [...KUBERNETES, 'buildah', 'netavark']],
  ['bench', KUBERNETES],
  ['soak', KUBERNETES],
  ['lint', ['shellcheck', 'ruff', 'actionlint']],
  ['format', []],
  ['generate', []],
])

const [task = '', ...args] = process.argv.slice(2)
try {
  const needs = NEEDS.get(task)
  if (!needs) throw new SetupError(`usage: node scripts/run.js ${[...NEEDS.keys()].join('|')} [ARGUMENT]...`)
  const { node, env } = ensureTools(ROOT, needs, process.env)
  ensurePackages(ROOT, env)

  const child = spawn(node, [join(ROOT, 'scripts/tasks', `${task}.ts`), ...args], { cwd: ROOT, env, stdio: 'inherit' })
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
    process.on(signal, () => child.kill(signal))
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
} catch (error) {
  if (!(error instanceof SetupError)) throw error
  console.error(error.message)
  process.exitCode = 1
}
