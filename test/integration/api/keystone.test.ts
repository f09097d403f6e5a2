import { expect, onTestFinished, test } from 'vitest'
import { Keystone } from '../../../src/heat-api/identity/keystone.ts'
import { byPassword, logIn } from '../../../testbed/heat-api/client.ts'
import { PASSWORD } from '../../../testbed/simulator/accounts.ts'
import { startSimulator } from '../../../testbed/simulator/index.ts'

const CREDENTIAL = { name: 'stack', secret: 'secret', description: '' }

async function loggedIn() {
  const simulator = await startSimulator()
  const authUrl = `${simulator.url}/identity/v3`
  const keystone = new Keystone(authUrl)
  onTestFinished(() => keystone.close().then(() => simulator.stop()))
  const { token } = await logIn(authUrl, byPassword('demo', PASSWORD, 'demo'))
  return { simulator, keystone, caller: await keystone.validate(token, '127.0.0.1') }
}

test("Keystone's 429 is neither a refusal of the caller nor the end of a credential", async () => {
  const { simulator, keystone, caller } = await loggedIn()
  simulator.intercept(() => ({ answer: 429 }))
  await expect(keystone.createCredential(caller, CREDENTIAL)).rejects.toMatchObject({ status: 503 })
  await expect(keystone.acceptsCredential(caller.userId, 'stack', 'secret')).rejects.toMatchObject({ status: 503 })
})

test('a token that has expired since it was validated gets a 401, at which clients log in again', async () => {
  const { simulator, keystone, caller } = await loggedIn()
  simulator.expireTokens()
  await expect(keystone.createCredential(caller, CREDENTIAL)).rejects.toMatchObject({ status: 401 })
})
