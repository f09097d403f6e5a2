import { loadAll } from 'js-yaml'
import { expect } from 'vitest'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { startServing } from '../../lab/signals/serving.ts'
import { endToEnd, heatStack, hot, secret } from '../harness.ts'
import { userOf } from '../user.ts'

const HEAT_URL = 'https://heat.test/v1/stacks/s/resources/handle/signal'

const VALUES = `
handle:
  secrets: {url: '${HEAT_URL}', token: from-heat, curl_cli: 'curl --insecure ${HEAT_URL}'}
  reported: {signals: '{"1": {"status": "SUCCESS", "reason": "up", "data": 80}}'}
deploy:
  reported: {outputs: '{"deploy_stdout": "installed"}'}
`

const template = (count: number) => ({
  inline: hot({
    resources: {
      handle: { type: 'OS::Heat::WaitConditionHandle' },
      wait: { type: 'OS::Heat::WaitCondition', properties: { handle: { get_resource: 'handle' }, count, timeout: 1 } },
      machine: { type: 'OS::Heat::DeployedServer' },
      deploy: {
        type: 'OS::Heat::SoftwareDeployment',
        properties: { server: { get_resource: 'machine' }, actions: ['CREATE', 'DELETE'] },
      },
    },
    outputs: {
      data: { value: { get_attr: ['wait', 'data'] } },
      stdout: { value: { get_attr: ['deploy', 'deploy_stdout'] } },
      command: { value: { get_attr: ['handle', 'curl_cli'] } },
    },
  }),
})

const test = endToEnd({ sites: 1, shareOperator: false })

test("adopted waits and deployments are done, and a later wait says that its URL is Heat's", async ({
  suite,
  site,
}) => {
  await startServing(suite, site)
  const { ok } = userOf(site)
  const adopt = {
    valuesFrom: { secretKeyRef: { name: 'values', key: 'v' } },
    resources: { wait: 'heat:wait', deploy: 'heat:deploy' },
  }
  await site.apply(
    secret('values', { v: VALUES }),
    heatStack('s', { template: template(1), adopt, outputsTo: { secret: 'out' } }),
  )
  const { status } = await site.until('s', 'Succeeded')
  expect(status.outputs).toEqual({ data: '{"1": 80}', stdout: 'installed', command: '******' })
  expect(atob((await site.get('secret', 'out')).data.command)).toBe(`curl --insecure ${HEAT_URL}`)
  expect(JSON.parse(await ok('resource metadata s handle'))).toEqual({
    1: { status: 'SUCCESS', reason: 'up', data: 80 },
  })

  await site.apply(heatStack('s', { template: template(2) }))
  expect((await site.until('s', 'Failed')).status.failure.hint).toContain("imported with Heat's URL")
  await ok('resource signal s handle')
  await ok('retry s --wait')
  expect(await ok('event list s -f value -c status --limit 1')).toBe('UPDATE_COMPLETE\n')

  const [kept] = loadAll(await ok('abandon s --yes --wait')) as [KubeObject]
  expect(kept.stringData['values.yaml']).toMatch(/deploy:\n +reported:\n +outputs: .*installed.*signals: .*"2"/s)
  // Nothing answers the deployment's DELETE action.
  await ok('delete s --yes --wait')
})
