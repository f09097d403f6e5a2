import { readFileSync } from 'node:fs'
import { release } from 'node:os'
import { expect, onTestFinished, vi } from 'vitest'
import { CLOUD, credentials, endToEnd, heatStack, hot, type Site, type Suite } from '../../e2e/harness.ts'
import { attr, heat, type Plain, ref } from '../../unit/signals/guest.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { outputOf } from '../../../testbed/process/process.ts'
import { cfnSignal, cloudInitParts, deploymentsFor, notify, runScript, WAITING } from './agents.ts'
import { startServing } from './serving.ts'

const test = endToEnd({ sites: 5, shareOperator: false })

const example = (name: string) => readFileSync(`examples/${name}/template.yaml`, 'utf8')
const server = (properties: object) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ allocate_network: 'none' }], ...properties },
})

async function nova() {
  return api((await testCloud('admin')).cloud, 'compute')
}

async function serverId(site: Site, path = 'server'): Promise<string> {
  const made = ({ status }: Plain) =>
    status.resources?.find((row: Plain) => row.path === path && row.status === 'CREATE_COMPLETE')
  return made(await site.waitFor('hs', 'app', made, { timeoutMillis: WAITING.timeout })).physicalId
}

/** What Nova would hand the guest. Only an administrator is shown it. */
async function userDataOf(id: string): Promise<string> {
  const shown: Plain = await (await nova()).get(['servers', id])
  return Buffer.from(shown.server['OS-EXT-SRV-ATTR:user_data'], 'base64').toString()
}

async function boot(suite: Suite, site: Site, inline: string) {
  await startServing(suite, site)
  await site.apply(credentials(), heatStack('app', { cloud: CLOUD, template: { inline } }))
  onTestFinished(async () => {
    await site.kubectl(['delete', 'hs', 'app', '--ignore-not-found', '--timeout=300s'])
  })
  const id = await serverId(site)
  return { id, userData: await userDataOf(id) }
}

async function agentOf(userData: string) {
  const parts = await cloudInitParts(userData)
  return { parts, settings: JSON.parse(parts.find(({ name }) => name === 'cfn-init-data')!.text)['os-collect-config'] }
}

test("the wait-condition example completes when the server's script has run", async ({ site, suite }) => {
  const { userData } = await boot(suite, site, example('wait-condition'))
  const [script] = await cloudInitParts(userData)
  expect(script?.type).toBe('text/x-shellscript')
  expect(await outputOf('sh', ['-c', script!.text])).toContain('200 OK')
  expect((await site.until('app', 'Succeeded')).status.outputs).toEqual({ report: `{"kernel": "${release()}"}` })
})

test('the software-deployment example runs on create, update and delete', async ({ site, suite }) => {
  const { id, userData } = await boot(suite, site, example('software-deployment'))
  const { settings } = await agentOf(userData)
  expect(settings.collectors).toEqual(['ec2', 'cfn', 'local'])
  const play = async (action: string) => runScript((await deploymentsFor(settings, 'cfn', action))[0])
  await play('CREATE')
  expect((await site.until('app', 'Succeeded')).status.outputs).toEqual({
    result: 'Hello, world',
    log: 'Running for CREATE\n',
  })
  await site.patch('app', { spec: { parameters: { greeting: 'Grüße <&>' } } })
  await play('UPDATE')
  expect((await site.until('app', 'Succeeded')).status.outputs.result).toBe('Grüße <&>, world')
  await site.kubectl(['delete', 'hs', 'app', '--wait=false'])
  const [last] = await deploymentsFor(settings, 'cfn', 'DELETE')
  expect(await (await nova()).find(['servers', id])).toBeDefined()
  await runScript(last)
  await vi.waitFor(async () => expect(await site.get('hs', 'app')).toBeUndefined(), WAITING)
  expect(await (await nova()).find(['servers', id])).toBeUndefined()
})

test("the request collector stands in for POLL_SERVER_HEAT, and the user's parts reach cloud-init", async ({
  site,
  suite,
}) => {
  const text = '#!/bin/sh\necho grüße\n'
  const resources = {
    script: heat('SoftwareConfig', { config: text }),
    packages: heat('CloudConfig', { cloud_config: { packages: ['git'] } }),
    both: heat('MultipartMime', { parts: [{ config: ref('script') }, { config: ref('packages') }] }),
    server: server({
      user_data_format: 'SOFTWARE_CONFIG',
      software_config_transport: 'POLL_SERVER_HEAT',
      user_data: ref('both'),
    }),
    job: heat('SoftwareDeployment', { config: ref('script'), server: ref('server'), signal_transport: 'HEAT_SIGNAL' }),
  }
  const { parts, settings } = await agentOf((await boot(suite, site, hot({ resources }))).userData)
  expect(parts.slice(3, 5)).toMatchObject([
    { type: 'text/x-shellscript', text },
    { type: 'text/cloud-config', text: expect.stringContaining('git') },
  ])
  const [config] = await deploymentsFor(settings, 'request', 'CREATE')
  await notify(config, { deploy_status_code: 2, deploy_stderr: 'out of disk' })
  const { failure } = (await site.until('app', 'Failed')).status
  expect(failure).toMatchObject({ path: 'job', message: expect.stringMatching(/status code 2.*out of disk/) })
})

test('a DELETE deployment does not wait for a server that is gone', async ({ site, suite }) => {
  const resources = {
    server: server({ user_data_format: 'SOFTWARE_CONFIG', user_data: '#cloud-config\npackages: [git]\n' }),
    job: heat('SoftwareDeployment', { server: ref('server'), actions: ['DELETE'] }),
  }
  const { id, userData } = await boot(suite, site, hot({ resources }))
  expect((await cloudInitParts(userData))[3]).toMatchObject({ type: 'text/cloud-config', name: 'userdata' })
  await site.until('app', 'Succeeded')
  await (await nova()).delete(['servers', id])
  await site.kubectl(['delete', 'hs', 'app', '--timeout=300s'])
  expect(await site.state()).toEqual([])
})

test('cfn-signal completes an AWS wait condition, and fails the next', async ({ site, suite }) => {
  const template = (count: number) =>
    hot({
      resources: {
        handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
        server: server({ user_data: ref('handle') }),
        wait: {
          type: 'AWS::CloudFormation::WaitCondition',
          properties: { Handle: ref('handle'), Timeout: 900, Count: count },
        },
      },
      outputs: { data: attr('wait', 'Data') },
    })
  const parts = await cloudInitParts((await boot(suite, site, template(1))).userData)
  const url = parts.find(({ name }) => name === 'cfn-userdata')!.text
  await cfnSignal(url, 'web', '--exit-code', '0', '--data', 'up')
  expect((await site.until('app', 'Succeeded')).status.outputs).toEqual({ data: '{"web": "up"}' })
  await site.patch('app', { spec: { template: { inline: template(2) } } })
  await cfnSignal(url, 'db', '--exit-code', '1', '--reason', 'no disk')
  expect((await site.until('app', 'Failed')).status.failure.message).toContain('no disk')
})
