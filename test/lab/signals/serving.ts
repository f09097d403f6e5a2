import type { Site, Suite } from '../../e2e/harness.ts'
import { freePort } from '../../../testbed/process/process.ts'

/** An operator whose signal URL is on loopback, where the test can play the guests. */
export async function startServing(suite: Suite, site: Site) {
  const address = `127.0.0.1:${await freePort()}`
  return suite.start([site], `--signal-address=${address}`, `--signal-url=http://${address}`)
}
