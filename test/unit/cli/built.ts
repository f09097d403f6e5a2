import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { outputOf, run, type RunOptions, temporaryFolder } from '../../../testbed/process/process.ts'

const ROOT = join(import.meta.dirname, '../../..')
let built: Promise<string> | undefined

async function build() {
  const { path } = temporaryFolder('plugin')
  for (const part of ['bin', 'package.json']) cpSync(join(ROOT, part), join(path, part), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(path, 'node_modules'))
  symlinkSync('kubectl-heat.js', join(path, 'bin/kubectl-heat'))
  await outputOf(process.execPath, [join(ROOT, 'scripts/bundle.js'), join(path, 'dist/cli')])
  return join(path, 'bin/kubectl-heat')
}

/** The path of the plugin as it is shipped. Each test process builds it once, into a folder that goes when it ends. */
export const builtPlugin = () => (built ??= build())

export async function runPlugin(args: readonly string[], options?: RunOptions) {
  return run(process.execPath, [await builtPlugin(), ...args], options)
}
