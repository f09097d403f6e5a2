import { chmodSync, cpSync, globSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { outputOf } from '../../../testbed/process/process.ts'

/** buildah with its storage in a folder. It needs no daemon and no registry, but root. */
export class Buildah {
  readonly flags: readonly string[]
  readonly env: NodeJS.ProcessEnv
  readonly #folder: string
  readonly #policy: string

  constructor(folder: string) {
    this.#folder = folder
    this.flags = [`--root=${folder}/storage`, `--runroot=${folder}/run`, '--storage-driver=vfs']
    const settings = join(folder, 'containers.conf')
    const lines = [
      // buildah wants netavark even for the host's own network, and does not look on PATH.
      `engine.helper_binaries_dir = ${JSON.stringify(process.env.PATH!.split(':'))}`,
      // Its default limits are higher than some machines grant.
      'containers.default_ulimits = ["nproc=4096:4096", "nofile=4096:4096"]',
    ]
    writeFileSync(settings, lines.join('\n'))
    this.env = { CONTAINERS_CONF: settings }
    // buildah will not start without a signature policy, and conda-forge's build does not find its own.
    const policy = join(folder, 'policy.json')
    const anything = { '': [{ type: 'insecureAcceptAnything' }] }
    writeFileSync(
      policy,
      JSON.stringify({ default: [{ type: 'reject' }], transports: { 'containers-storage': anything } }),
    )
    this.#policy = `--signature-policy=${policy}`
  }

  async call(verb: string, ...args: string[]) {
    const policy = ['from', 'commit', 'build'].includes(verb) ? [this.#policy] : []
    return (await outputOf('buildah', [...this.flags, verb, ...policy, ...args], { env: this.env })).trim()
  }

  /** Makes an image of this machine's Node. `withNpm` adds npm, a shell, and the way to this machine's npm registry. */
  async base(name: string, { withNpm }: { withNpm: boolean }) {
    const root = join(this.#folder, name)
    const copy = (from: string, to = from) => cpSync(realpathSync(from), join(root, to), { recursive: true })
    const node = realpathSync(process.execPath)
    const programs = withNpm ? [node, '/bin/sh', '/usr/bin/env'] : [node]
    const addons = withNpm ? globSync('node_modules/@rolldown/*-gnu/*.node') : []
    const libraries = (await outputOf('ldd', [...programs, ...addons])).matchAll(/(\/\S+) \(0x/g)
    for (const file of [...programs, ...[...libraries].map(([, library]) => library!)]) copy(file)
    const env = [`PATH=${dirname(node)}:/bin`]
    if (withNpm) {
      const npm = realpathSync((await outputOf('sh', ['-c', 'command -v npm'])).trim())
      copy(dirname(dirname(npm)), '/npm')
      symlinkSync('/npm/bin/npm-cli.js', join(root, 'bin/npm'))
      mkdirSync(join(root, 'tmp'), { recursive: true })
      env.push(
        `npm_config_registry=${await npmConfig('registry')}`,
        'npm_config_cache=/cache',
        'npm_config_prefer_offline=true',
      )
      if (process.env.NODE_EXTRA_CA_CERTS) {
        copy(process.env.NODE_EXTRA_CA_CERTS, '/ca.pem')
        env.push('NODE_EXTRA_CA_CERTS=/ca.pem')
      }
    }
    chmodSync(root, 0o755)
    const container = await this.call('from', 'scratch')
    await this.call('copy', container, root, '/')
    await this.call('config', ...env.map((entry) => `--env=${entry}`), container)
    await this.call('commit', '--rm', '--disable-compression', container, name)
  }
}

export async function npmConfig(key: string) {
  return (await outputOf('npm', ['config', 'get', key])).trim()
}
