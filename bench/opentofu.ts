import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openTofuEnvironment } from '../testbed/heat-api/opentofu.ts'
import { outputOf, temporaryFolder } from '../testbed/process/process.ts'

export type Apply = (command: 'apply' | 'destroy') => Promise<void>

/** Runs OpenTofu, with conda-forge's OpenStack provider, on one configuration. It destroys what failed work has left. */
export async function withOpenTofu(
  cloudsFile: string,
  configuration: string,
  work: (apply: Apply) => Promise<void>,
): Promise<void> {
  const prefix = await openTofuEnvironment()
  const folder = temporaryFolder('opentofu')
  const options = { cwd: folder.path, env: { OS_CLIENT_CONFIG_FILE: cloudsFile, OS_CLOUD: undefined, TF_INPUT: '0' } }
  const tofu = async (...args: string[]): Promise<void> => {
    await outputOf(join(prefix, 'bin/tofu'), [...args, '-no-color'], options)
  }
  const apply: Apply = (command) => tofu(command, '-auto-approve', '-parallelism=100')
  try {
    writeFileSync(join(folder.path, 'main.tf.json'), configuration)
    await tofu('init', `-plugin-dir=${join(prefix, 'plugins')}`)
    await work(apply).catch(async (error: unknown) => {
      await apply('destroy').catch(console.error)
      throw error
    })
  } finally {
    folder.remove()
  }
}
