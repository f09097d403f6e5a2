// Bundles the plugin into dist/cli, or the folder given, so that it starts fast: Node spends more time on finding and
// linking hundreds of modules than on running them.
import { join } from 'node:path'
import { build } from 'rolldown'

/** Built-in modules that take many milliseconds to load, and that most commands never call. */
const SELDOM_CALLED = /require\("node:(child_process|crypto|net|querystring|vm)"\)/g

/** @type {import('rolldown').Plugin} */
const loadOnFirstUse = {
  name: 'load-on-first-use',
  renderChunk: (code) => code.replaceAll(SELDOM_CALLED, 'new Proxy({}, { get: (_, key) => $&[key] })'),
}

await build({
  cwd: join(import.meta.dirname, '..'),
  input: 'src/cli/main.ts',
  platform: 'node',
  external: ['undici'],
  // The Kubernetes client does not declare that its generated modules are free of side effects.
  treeshake: { moduleSideEffects: [{ test: /@kubernetes/, sideEffects: false }] },
  plugins: [loadOnFirstUse],
  checks: { pluginTimings: false },
  output: {
    dir: process.argv[2] ?? 'dist/cli',
    cleanDir: true,
    // To import a built-in module, rather than require it, also loads all that it would export lazily.
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name].cjs',
    comments: { legal: true, annotation: false, jsdoc: false },
  },
})
