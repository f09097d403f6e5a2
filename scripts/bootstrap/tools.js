import { spawnSync } from 'node:child_process'
import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { isSupportedNode } from '../../bin/launch.js'
import { unpackFromDebian } from './debian.js'

/**
 * `folder` is where the package has the program, if not in bin.
 * @typedef {{ program: string, spec: string, folder?: string }} Tool
 */

/** @type {readonly Tool[]} */
const TOOLS = [
  { program: 'node', spec: 'nodejs=24.16.0' },
  { program: 'kube-apiserver', spec: 'kubernetes-server=1.34.3' },
  { program: 'kube-controller-manager', spec: 'kubernetes-server=1.34.3' },
  { program: 'kubectl', spec: 'kubernetes-client=1.34.3' },
  { program: 'etcd', spec: 'etcd=3.4.16' },
  { program: 'shellcheck', spec: 'shellcheck=0.11.0' },
  { program: 'ruff', spec: 'ruff=0.16.9' },
  { program: 'actionlint', spec: 'actionlint=1.7.12' },
  { program: 'helm', spec: 'kubernetes-helm=4.2.0' },
  { program: 'kustomize', spec: 'kustomize=5.8.1' },
  { program: 'argocd', spec: 'argocd-cli=3.4.3' },
  { program: 'redis-server', spec: 'redis-server=8.8.0' },
  { program: 'bwrap', spec: 'bubblewrap=0.11.1' },
  { program: 'flux', spec: 'flux=2.8.8' },
  { program: 'zsh', spec: 'zsh=5.9' },
  { program: 'fish', spec: 'fish=4.6.0' },
  { program: 'buildah', spec: 'buildah=1.43.0' },
  { program: 'netavark', spec: 'netavark=1.17.2', folder: 'lib/podman' },
]
/** conda-forge's prometheus leaves promtool out. Debian 13 has it in a package of its own. */
const FROM_DEBIAN = new Map([['promtool', ['promtool', 'prometheus']]])
const CONTROL_PLANE = ['etcd', 'kube-apiserver', 'kube-controller-manager']

/** Something that the user has to put right; its message says what. */
export class SetupError extends Error {}

/**
 * Makes sure of a recent Node and of `programs`. What the machine has comes first; the rest goes into .tools/.
 * @param {string} root
 * @param {readonly string[]} programs
 * @param {NodeJS.ProcessEnv} given
 * @returns {{ node: string, env: NodeJS.ProcessEnv }} an environment whose PATH has them all
 */
export function ensureTools(root, programs, given) {
  const [prefix, links] = [join(root, '.tools/conda'), join(root, '.tools/bin')]
  const machine = [given.KUBEBUILDER_ASSETS, given.PATH].filter(Boolean).join(delimiter)
  const nodeIsRecent = isSupportedNode(process.versions.node)
  const lacking = TOOLS.filter((tool) =>
    tool.program === 'node' ? !nodeIsRecent : programs.includes(tool.program) && !which(tool.program, machine),
  )

  const absent = () => lacking.filter((tool) => !isInstalled(prefix, tool))
  const installer = findInstaller(given)
  if (installer && absent().length > 0) install(installer, prefix, absent())
  for (const tool of lacking) if (isInstalled(prefix, tool)) link(prefix, links, tool)
  const unpacked = [...FROM_DEBIAN].filter(([program]) => programs.includes(program) && !which(program, machine))
  for (const [program, packages] of unpacked) {
    if (unpackFromDebian(program, packages, links, given)) continue
    console.error(`No ${program}, and apt could not get it: the tests that need it will fail. Put it on PATH.`)
  }

  const node = nodeIsRecent ? process.execPath : join(links, 'node')
  const folders = [join(root, 'node_modules/.bin'), ...(lacking.length + unpacked.length > 0 ? [links] : []), machine]
  const env = { ...given, PATH: [...folders, dirname(node)].join(delimiter) }
  return { node, env: { ...env, ...makeDoWithout(absent(), installer, env) } }
}

/**
 * @param {readonly Tool[]} absent
 * @param {string | undefined} installer
 * @param {NodeJS.ProcessEnv} env
 * @returns {NodeJS.ProcessEnv} what to add to the environment
 */
function makeDoWithout(absent, installer, env) {
  if (absent.length === 0) return {}
  const onlyControlPlane = absent.every(({ program }) => CONTROL_PLANE.includes(program))
  if (
    onlyControlPlane &&
    which('kind', env.PATH) &&
    spawnSync('docker', ['info'], { env, timeout: 20_000 }).status === 0
  ) {
    console.error('Using kind for the Kubernetes API.')
    return { HEATSTACK_TEST_CLUSTER_KIND: 'kind' }
  }
  // KUBEBUILDER_ASSETS has everything else.
  if (absent.every(({ program }) => program === 'kube-controller-manager')) {
    console.error('No kube-controller-manager: tests that need garbage collection or namespace deletion will fail.')
    return {}
  }
  throw new SetupError(advice(absent, installer))
}

/**
 * @param {readonly Tool[]} absent
 * @param {string | undefined} installer
 * @returns {string}
 */
function advice(absent, installer) {
  const needsControlPlane = absent.some(({ program }) => CONTROL_PLANE.includes(program))
  return [
    'Missing:',
    ...absent.map(
      ({ program, spec }) => `  ${program === 'node' ? 'node 22.19 or newer' : program} (conda-forge: ${spec})`,
    ),
    installer
      ? `${installer} could not install them (see above). Put them on PATH and run this again.`
      : 'Install micromamba, mamba or conda (https://mamba.readthedocs.io) and run this again: it then gets them into .tools/. Or put them on PATH.',
    ...(needsControlPlane
      ? [
          'The Kubernetes programs may also be in KUBEBUILDER_ASSETS; kind, kubectl and a running Docker engine will do instead.',
        ]
      : []),
  ].join('\n')
}

/**
 * @param {string} program
 * @param {string | undefined} path
 * @returns {string | undefined}
 */
function which(program, path = '') {
  const isExecutable = (/** @type {string} */ file) => {
    try {
      accessSync(file, constants.X_OK)
      return true
    } catch {
      return false
    }
  }
  return path
    .split(delimiter)
    .map((folder) => resolve(folder, program))
    .find(isExecutable)
}

/**
 * These are often shell functions, which leave their program's path in a variable.
 * @param {NodeJS.ProcessEnv} env
 * @returns {string | undefined}
 */
function findInstaller(env) {
  const candidates = ['micromamba', env.MAMBA_EXE, 'mamba', 'conda', env.CONDA_EXE]
  return candidates.map((program) => program && which(program, env.PATH)).find(Boolean)
}

/**
 * @param {string} prefix
 * @param {Tool} tool
 * @returns {boolean}
 */
function isInstalled(prefix, { program, spec, folder = 'bin' }) {
  const records = join(prefix, 'conda-meta')
  if (!existsSync(records) || !existsSync(join(prefix, folder, program))) return false
  return readdirSync(records).some((record) => record.startsWith(`${spec.replace('=', '-')}-`))
}

/**
 * @param {string} installer
 * @param {string} prefix
 * @param {readonly Tool[]} tools
 * @returns {void}
 */
function install(installer, prefix, tools) {
  const specs = [...new Set(tools.map(({ spec }) => spec))]
  console.error(`Getting ${specs.join(', ')} from conda-forge into .tools/ (first run only)`)
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create'
  // An interrupted download can leave a folder that is not an environment, which `create` refuses.
  if (verb === 'create') rmSync(prefix, { recursive: true, force: true })
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge']
  spawnSync(installer, [verb, ...flags, ...specs], { stdio: ['ignore', 2, 2] })
}

/**
 * Only links go on PATH: the environment's own bin/ would shadow the machine's python, openssl and more.
 * @param {string} prefix
 * @param {string} links
 * @param {Tool} tool
 * @returns {void}
 */
function link(prefix, links, { program, folder = 'bin' }) {
  const path = join(links, program)
  if (existsSync(path)) return
  mkdirSync(links, { recursive: true })
  rmSync(path, { force: true })
  symlinkSync(join(prefix, folder, program), path)
}
