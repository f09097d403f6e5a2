// Bundles the plugin into dist/cli, or the folder given, so that it starts fast: Node spends more time on finding and
// linking hundreds of modules than on running them. Without a folder, it also trims the operator's Kubernetes client.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { build } from 'rolldown'

const ROOT = join(import.meta.dirname, '..')
const PLUGIN = resolve(ROOT, process.argv[2] ?? 'dist/cli')
const DASHBOARD = join(PLUGIN, 'dashboard')

/** @type {import('rolldown').InputOptions} */
const common = {
  cwd: ROOT,
  platform: 'node',
  external: ['undici'],
  // The Kubernetes client does not declare that its generated modules are free of side effects. The engine's are too, so a
  // command that imports engine/index.ts loads only the parts that it uses.
  treeshake: { moduleSideEffects: [{ test: /@kubernetes|src[\\/]engine[\\/]/, sideEffects: false }] },
  checks: { pluginTimings: false },
}

if (!process.argv[2]) {
  const output = { file: 'dist/kube/kubeconfig/client-library.js', codeSplitting: false }
  await build({ ...common, input: 'src/kube/kubeconfig/client-library.ts', output })
}

await build({
  ...common,
  input: { main: 'src/cli/main.ts', 'dashboard-worker': 'src/cli/dashboard/worker.ts' },
  output: {
    dir: PLUGIN,
    cleanDir: true,
    // To import a built-in module, rather than require it, also loads all that it would export lazily.
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name].cjs',
    // Less text is less to read, hash and collect. One character past ASCII would double a file's size in memory.
    minify: { mangle: { keepNames: true }, codegen: { asciiOnly: true } },
    comments: { legal: true, annotation: false, jsdoc: false },
  },
})

const { output: pages } = await build({
  cwd: ROOT,
  platform: 'browser',
  input: 'src/dashboard/main.tsx',
  tsconfig: 'src/dashboard/tsconfig.json',
  checks: common.checks,
  output: { dir: DASHBOARD, chunkFileNames: '[name].js', minify: true },
})
cpSync(join(ROOT, 'src/dashboard/icon.svg'), join(DASHBOARD, 'icon.svg'))
const styles = join(ROOT, 'src/dashboard/styles')
const sheets = readdirSync(styles).map((name) => readFileSync(join(styles, name), 'utf8'))
writeFileSync(join(DASHBOARD, 'style.css'), sheets.join('\n'))

// The pages' libraries are not installed with the package, so their licences go with the bundle.
const modules = pages.flatMap((chunk) => (chunk.type === 'chunk' ? chunk.moduleIds : []))
const libraries = new Set(modules.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []))
const licences = [...libraries].toSorted().map((folder) => {
  const manifest = readFileSync(join(folder, 'package.json'), 'utf8')
  const heading = ['name', 'version', 'license'].map((key) => new RegExp(`"${key}": *"([^"]*)`).exec(manifest)?.[1])
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name))
  return [heading.join(' '), ...files.map((name) => readFileSync(join(folder, name), 'utf8'))].join('\n\n')
})
writeFileSync(join(DASHBOARD, 'licenses.txt'), licences.join('\n\n----\n\n'))
