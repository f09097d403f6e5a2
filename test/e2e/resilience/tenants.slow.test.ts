import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import type { SpecInput } from '../../../src/api/spec.ts'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'
import { CLOUD, credentials, endToEnd, heatStack, hot, PATIENCE, ready, secret } from '../harness.ts'
import { Scrape } from '../scrape.ts'
import { ownCloud } from './own-cloud.ts'

const test = endToEnd({ sites: 2, shareOperator: false })

test("a cloud and a template server that never answer hold up neither another tenant's stack nor the lease", async ({
  site,
  suite,
  onTestFinished,
}) => {
  const unanswered = new Set<object>()
  const silent = await webServer((_request, response) => {
    unanswered.add(response)
    response.on('close', () => unanswered.delete(response))
  }, onTestFinished)
  const hostile = await suite.cluster.namespace()
  const operator = await startOperator({
    cluster: suite.cluster,
    namespaces: [site, hostile],
    args: ['--leader-elect'],
  })
  onTestFinished(async () => void (await operator.kill()))
  await site.apply(credentials())

  // Stacks with the same credentials would share one login, and logins at one origin would share 16 connections.
  const users = Array.from({ length: 40 }, (_, index) => `user-${index}`)
  const auth = (username: string) => ({ auth_url: silent, username, password: 'password', project_name: 'project' })
  const clouds = Object.fromEntries(users.map((user) => [user, { auth: auth(user) }]))
  const { template } = site.networkStack().spec
  const items = [
    secret('openstack', { 'clouds.yaml': JSON.stringify({ clouds }) }),
    ...users.map((name) => heatStack(`cloud-${name}`, { template, cloud: { ...CLOUD, name } })),
    ...users.map((name) => heatStack(`url-${name}`, { template: { url: `${silent}/${name}.yaml` } })),
  ]
  await hostile.kubectl(['create', '--validate=false', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  })
  await vi.waitUntil(() => unanswered.size >= users.length + 16, PATIENCE)
  const holder = async () => {
    const { samples } = await Scrape.of(operator)
    const { lease } = samples.find(({ name }) => name === 'heatstack_leader')!.labels
    return JSON.parse(await suite.cluster.kubectl(['get', 'lease', lease!, '-n=heatstack-system', '-o=json'])).spec
  }

  // Whatever waited behind these requests could go on only after they had timed out.
  const ahead = [...unanswered]
  await site.apply(site.networkStack())
  await site.until('net', 'Succeeded')
  expect(ahead.filter((request) => unanswered.has(request)).length).toBeGreaterThan(ahead.length / 2)
  const { renewTime, holderIdentity } = await holder()
  await expect.poll(async () => (await holder()).renewTime, PATIENCE).not.toBe(renewTime)
  expect(await holder()).toMatchObject({ holderIdentity, leaseTransitions: 0 })
  expect(await operator.stop()).toEqual({ code: 0, signal: null })
})

test('no spec, template or credential makes the operator read its own files or environment', async ({
  site,
  suite,
  onTestFinished,
}) => {
  const cloud = await ownCloud({ site, onTestFinished })
  const folder = temporaryFolder('private')
  onTestFinished(() => folder.remove())
  const canary = randomBytes(12).toString('hex')
  // Each would be accepted, if it were read.
  const files = {
    'template.yaml': hot({ outputs: { value: { value: canary } } }),
    'clouds.yaml': cloud.cloudsYaml,
    'password.txt': 'simulator-password',
  }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder.path, name), text)
  const path = (name: keyof typeof files) => join(folder.path, name)
  const login = { OS_AUTH_URL: `${cloud.url}/identity/v3`, OS_USERNAME: 'demo', OS_PROJECT_NAME: 'demo' }
  const env = {
    ...login,
    OS_PASSWORD: 'simulator-password',
    OS_CLOUD: 'demo',
    OS_CLIENT_CONFIG_FILE: path('clouds.yaml'),
  }
  const operator = await startOperator({ cluster: suite.cluster, namespaces: [site], env })
  onTestFinished(async () => void (await operator.kill()))

  const using = (type: string, properties = {}) => ({ inline: hot({ resources: { it: { type, properties } } }) })
  const references = [
    path('template.yaml'),
    `file://${path('template.yaml')}`,
    `${'../'.repeat(12)}${path('template.yaml')}`,
  ]
  const specs: SpecInput[] = references.flatMap((reference) => [
    { template: using('OS::Heat::Value', { value: { get_file: reference } }) },
    { template: using(reference) },
    { template: using('OS::Heat::ResourceGroup', { resource_def: { type: reference } }) },
    { template: using('AWS::CloudFormation::Stack', { TemplateURL: reference }) },
    {
      template: using('My::Type'),
      environments: [{ inline: JSON.stringify({ resource_registry: { 'My::Type': reference } }) }],
    },
  ])
  const script = Object.entries(login)
    .map(([name, value]) => `export ${name}=${value}\n`)
    .join('')
  const contents: Record<string, string>[] = [
    {},
    { OS_CLOUD: 'demo', OS_CLIENT_CONFIG_FILE: path('clouds.yaml') },
    login,
    ...['$OS_PASSWORD', `$(cat ${path('password.txt')})`].map((value) => ({
      openrc: `${script}export OS_PASSWORD="${value}"`,
    })),
    { 'clouds.yaml': cloud.cloudsYaml.replaceAll(/ +password: .*\n/g, '') },
    ...['cacert', 'verify', 'cert'].map((option) => ({
      'clouds.yaml': cloud.cloudsYaml.replaceAll(/( +)region_name/g, `$1${option}: ${path('password.txt')}\n$&`),
    })),
  ]
  const secrets = contents.map((data, index) => secret(`login-${index}`, data))
  const template = using('OS::Neutron::Net')
  specs.push(
    { template },
    ...secrets.map(({ metadata }) => ({ template, cloud: { secretRef: metadata, name: 'demo' } })),
  )
  const stacks = specs.map((spec, index) => heatStack(`case-${index}`, spec))
  await site.apply(...secrets, ...stacks)

  const verdicts = () => {
    const latest = new Map(site.history.map((stack) => [stack.metadata.name, ready(stack)]))
    return stacks.map(({ metadata }) => latest.get(metadata.name))
  }
  await vi.waitUntil(() => verdicts().every((verdict) => verdict && verdict.reason !== 'Progressing'), PATIENCE)
  expect(verdicts().filter((verdict) => verdict.reason !== 'Invalid')).toEqual([])
  expect(cloud.requests).toEqual([])
  expect(JSON.stringify(site.history) + operator.logs()).not.toContain(canary)
  const local = heatStack('local', { template: { url: `file://${path('template.yaml')}` } })
  await expect(site.apply(local)).rejects.toThrow('spec.template.url')
})
