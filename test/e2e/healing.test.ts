import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { describe, expect } from 'vitest'
import { freePort } from '../../testbed/process/process.ts'
import { credentials, echo, endToEnd, heatStack, hot, PATIENCE, ready, secret } from './harness.ts'

const test = endToEnd({ sites: 9 })

describe.concurrent('a stack', () => {
  test('is built, shown by kubectl, and deleted without a trace', async ({ expect, site }) => {
    await site.apply(credentials(), site.networkStack({ outputsTo: { configMap: 'out', secret: 'out' } }))
    await site.kubectl(['wait', '--for=condition=Ready', '--timeout=90s', 'hs/net'])
    const [id, ...duplicates] = await site.networks()
    expect(duplicates).toEqual([])
    expect((await site.get('configmap', 'out')).data).toEqual({ value: id })
    expect(await site.kubectl(['get', 'hs'])).toMatch(
      /NAME +READY +STATUS +PROGRESS +REASON +DRIFTED +AGE\nnet +True +CREATE_COMPLETE +1\/1 +Succeeded/,
    )
    const described = () => site.kubectl(['describe', 'hs', 'net'])
    await expect.poll(described, PATIENCE).toMatch(/Normal +CREATE_COMPLETE .* heatstack-operator/)
    expect(await described()).toMatch(new RegExp(`Conditions:.*Outputs:\\s+Value: +${id}.*Physical Id: +${id}`, 's'))
    await site.kubectl(['delete', 'hs', 'net', '--timeout=90s'])
    expect(await site.networks()).toEqual([])
    const left = (await site.list('secrets,configmaps')).map(({ metadata }) => metadata.name)
    expect(left.filter((name) => name !== 'kube-root-ca.crt')).toEqual(['openstack'])
  })

  test('with a bad template says where, harms no neighbour, and heals', async ({ site }) => {
    const bad = 'heat_template_version: 2021-04-16\nresources:\n  a:\n    type: OS::Heat::Valeu\n'
    const good = { template: { inline: echo() }, parameters: { value: 'fine' } }
    await site.apply(heatStack('bad', { template: { inline: bad } }), heatStack('good', good))
    const { status } = await site.until('bad', 'Invalid')
    expect(status.failure).toMatchObject({ category: 'Template', source: { file: 'template.yaml' } })
    expect(status.failure.message).toMatch(/^template.yaml:\d+:\d+ resources.a.*OS::Heat::Value/)
    expect(status.stackStatus).toBeUndefined()
    await site.untilOutput('good', 'fine')
    await site.patch('bad', { spec: good })
    expect((await site.untilOutput('bad', 'fine')).status.failure).toBeUndefined()
  })

  test('waits for its Secret, names an unusable one, and heals', async ({ site }) => {
    await site.apply(site.networkStack())
    expect(ready(await site.until('net', 'SourceNotReady')).message).toContain('no Secret "openstack"')
    await site.apply(secret('openstack', { 'clouds.yaml': 'clouds: {}' }))
    expect((await site.until('net', 'Invalid')).status.failure.category).toBe('Credentials')
    await site.apply(credentials())
    await site.until('net', 'Succeeded')
    expect(await site.networks()).toHaveLength(1)
  })

  test('with a wrong password says so, and heals', async ({ site, suite }) => {
    const wrong = credentials((text) => text.replaceAll(/("?password"?: *)[^\s,}]+/g, '$1"not-the-password"'))
    await site.apply(wrong, site.networkStack())
    const stack = await site.waitFor('hs', 'net', ({ status }) => status.failure)
    expect(stack.status.failure.category).toBe('Credentials')
    expect(ready(stack).status).toBe('False')
    await site.apply(credentials())
    await site.until('net', 'Succeeded')
    expect(JSON.stringify(site.history) + suite.operator.logs()).not.toContain('not-the-password')
  })

  test('whose cloud is unreachable says so, and heals by itself', async ({ site, onTestFinished }) => {
    const port = await freePort()
    let keystone = 0
    const detour = (_all: string, head: string, real: string) => ((keystone = Number(real)), `${head}${port}`)
    await site.apply(
      credentials((text) => text.replaceAll(/(auth_url"?: *['"]?http:\/\/127\.0\.0\.1:)(\d+)/g, detour)),
      site.networkStack(),
    )
    expect(ready(await site.until('net', 'ProgressingWithRetry')).message).toContain(`127.0.0.1:${port}`)
    const relay = createServer((socket) => {
      const upstream = connect(keystone, '127.0.0.1').on('error', () => socket.destroy())
      socket.unref().on('error', () => upstream.destroy())
      socket.pipe(upstream.unref()).pipe(socket)
    })
    await once(relay.listen(port, '127.0.0.1'), 'listening')
    onTestFinished(() => void relay.close())
    await site.until('net', 'Succeeded')
    expect(await site.networks()).toHaveLength(1)
  })

  test('whose state cannot be written says why, creates nothing, and heals', async ({ site }) => {
    await site.apply(credentials())
    await site.kubectl(['create', 'quota', 'few', '--hard=secrets=1'])
    const full = JSON.stringify({ status: { hard: { secrets: '1' }, used: { secrets: '1' } } })
    await site.kubectl(['patch', 'quota', 'few', '--subresource=status', '-p', full])
    await site.apply(site.networkStack())
    expect(ready(await site.until('net', 'ProgressingWithRetry')).message).toMatch(/state cannot be written.*quota/)
    expect(await site.networks()).toEqual([])
    await site.kubectl(['delete', 'quota', 'few'])
    await site.until('net', 'Succeeded')
  })

  test('with many resources and large outputs still has a status, which says what it left out', async ({ site }) => {
    const member = { type: 'OS::Heat::Value', properties: { value: 'x'.repeat(1000) } }
    const inline = hot({
      resources: { group: { type: 'OS::Heat::ResourceGroup', properties: { count: 300, resource_def: member } } },
      outputs: { large: { value: { get_attr: ['group', 'value'] } }, value: { value: 'small' } },
    })
    await site.apply(heatStack('large', { template: { inline }, outputsTo: { configMap: 'out' } }))
    const { status } = await site.untilOutput('large', 'small')
    expect(status.resources).toHaveLength(200)
    expect(status.omitted).toMatchObject({ resources: 101, outputs: 1 })
    expect(JSON.parse((await site.get('configmap', 'out')).data.large)).toHaveLength(300)
  })

  test('whose spec nearly fills the object gets a shorter status', async ({ site }) => {
    const large = { str_replace: { template: 'X'.repeat(100), params: { X: 'x'.repeat(1200) } } }
    const inline = hot({
      description: 'd'.repeat(1_500_000),
      outputs: { large: { value: large }, value: { value: 1 } },
    })
    await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(heatStack('full', { template: { inline } })) })
    expect((await site.untilOutput('full', 1)).status.omitted).toEqual({ outputs: 1 })
  })

  test('with the longest name is built and deleted', async ({ site }) => {
    const name = 'n'.repeat(253)
    const spec = { template: { inline: echo() }, parameters: { value: 'long' }, outputsTo: { secret: name } }
    await site.apply(heatStack(name, spec))
    await site.untilOutput(name, 'long')
    await site.kubectl(['delete', 'hs', name, '--timeout=90s'])
    expect(await site.list('secrets')).toEqual([])
  })
})
