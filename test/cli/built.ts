import { fork } from 'node:child_process'
import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { type Outcome, outputOf, temporaryFolder } from '../support/process.ts'

const ROOT = join(import.meta.dirname, '../..')

/** The plugin as it is shipped, built into a folder of its own. Types are the linter's business. */
export async function buildPlugin() {
  const folder = temporaryFolder('plugin')
  const { path } = folder
  for (const part of ['bin', 'package.json']) cpSync(join(ROOT, part), join(path, part), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(path, 'node_modules'))
  await outputOf(join(ROOT, 'node_modules/.bin/tsc'), ['--project', ROOT, '--noCheck', '--outDir', join(path, 'dist')])
  const host = fork(join(import.meta.dirname, 'host.ts'), [join(path, 'dist/cli/main.js')], {
    execArgv: [],
    silent: true,
  })
  const calls: PromiseWithResolvers<Outcome>[] = []
  host.on('message', ({ id, ...outcome }: Outcome & { id: number }) => calls[id]!.resolve(outcome))
  host.on('exit', (code) => calls.forEach(({ reject }) => reject(new Error(`the plugin exited with ${code}`))))
  return {
    program: join(path, 'bin/kubectl-heat.js'),
    /** All commands share one process: loading the Kubernetes client costs far more than a command does. */
    run(args: readonly string[]) {
      const call = Promise.withResolvers<Outcome>()
      host.send({ id: calls.push(call) - 1, args })
      return call.promise
    },
    remove() {
      host.kill()
      folder.remove()
    },
  }
}

export type Plugin = Awaited<ReturnType<typeof buildPlugin>>
