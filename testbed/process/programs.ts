import { join } from 'node:path'
import { demand } from './on-demand.ts'

export const ROOT = join(import.meta.dirname, '../..')
export const BUNDLED_PLUGIN = 'HEATSTACK_TEST_BUNDLED_PLUGIN'
export const BUNDLED_SERVERS = 'HEATSTACK_TEST_BUNDLED_SERVERS'

/** The scripts that start the servers, from the repository's root and without their extension. */
export const SERVER_SCRIPTS = {
  operator: 'testbed/operator/operator-from-source',
  api: 'testbed/heat-api/api-from-source',
} as const

/** The script for Node to run. A test run starts hundreds of servers, so it uses a bundle, which loads much faster. */
export async function serverScript(server: keyof typeof SERVER_SCRIPTS): Promise<string> {
  const bundle = await demand(BUNDLED_SERVERS)
  return bundle ? join(bundle, `${SERVER_SCRIPTS[server]}.js`) : join(ROOT, `${SERVER_SCRIPTS[server]}.ts`)
}
