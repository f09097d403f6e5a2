import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { pathToFileURL } from 'node:url'
import { bypassProxyForTestServers } from '../process/no-proxy.ts'
import { offerOnDemand } from '../process/on-demand.ts'
import { outputOf, temporaryFolder } from '../process/process.ts'
import { BUNDLED_PLUGIN, BUNDLED_SERVERS, ROOT, SERVER_SCRIPTS } from '../process/programs.ts'

const WORKER_THREADS = ['src/controller/worker/main', 'src/heat-api/worker/main']

function makePackage(folder: string): void {
  mkdirSync(folder)
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'))
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'))
}

/** Builds the plugin as it is shipped, and gives its path. */
export async function bundlePlugin(folder: string): Promise<string> {
  makePackage(folder)
  cpSync(join(ROOT, 'bin'), join(folder, 'bin'), { recursive: true })
  symlinkSync('kubectl-heat.js', join(folder, 'bin/kubectl-heat'))
  await outputOf(process.execPath, [join(ROOT, 'scripts/bundle.js'), join(folder, 'dist/cli')])
  return join(folder, 'bin/kubectl-heat')
}

/** Bundles the operator and the API. Each entry point has the path in `folder` that it has in the repository. */
async function bundleServers(folder: string): Promise<string> {
  makePackage(folder)
  const { build } = await import('rolldown')
  // The servers find their worker threads and package.json from the place of one of their modules.
  const keepPlace = (code: string, id: string): string => {
    const path = join(folder, relative(ROOT, id)).replace(/\.ts$/, '.js')
    return code
      .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href))
      .replaceAll('import.meta.filename', JSON.stringify(path))
  }
  const entries = [...Object.values(SERVER_SCRIPTS), ...WORKER_THREADS]
  await build({
    cwd: ROOT,
    platform: 'node',
    input: Object.fromEntries(entries.map((entry) => [entry, `${entry}.ts`])),
    // Piscina starts a file of its own in each thread.
    external: ['piscina'],
    treeshake: { moduleSideEffects: [{ test: /@kubernetes/, sideEffects: false }] },
    plugins: [{ name: 'keep-place', transform: { filter: { id: /\.ts$/, code: 'import.meta' }, handler: keepPlace } }],
    logLevel: 'silent',
    output: { dir: folder, keepNames: true, comments: false },
  })
  return folder
}

/** Builds the programs once for a test run, when the first test needs them. */
export default async function setup(): Promise<() => void> {
  bypassProxyForTestServers()
  const folder = temporaryFolder('programs')
  const offers = await Promise.all([
    offerOnDemand(BUNDLED_PLUGIN, () => bundlePlugin(join(folder.path, 'plugin'))),
    offerOnDemand(BUNDLED_SERVERS, () => bundleServers(join(folder.path, 'servers'))),
  ])
  return () => {
    for (const close of offers) close()
    folder.remove()
  }
}
