// Bundles the plugin into dist/cli, or the folder given, so that it starts fast: Node spends more time on finding and
// linking hundreds of modules than on running them. Without a folder, it also trims the operator's Kubernetes client.
import { join } from 'node:path'
import { build } from 'rolldown'

/** @type {import('rolldown').InputOptions} */
const common = {
  cwd: join(import.meta.dirname, '..'),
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
  input: 'src/cli/main.ts',
  output: {
    dir: process.argv[2] ?? 'dist/cli',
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
