import { randomBytes } from 'node:crypto'
import { expect, type TestContext, vi } from 'vitest'
import { POD_MEMORY_MIB } from '../../../testbed/operator/image-settings.ts'
import { type Operator, startOperator } from '../../../testbed/operator/operator.ts'
import { residentMib } from '../../../testbed/process/memory-cap.ts'
import { freePort } from '../../../testbed/process/process.ts'
import { CLOUD, echo, endToEnd, heatStack, hot, ready, type Site, type Suite } from '../harness.ts'
import { ownCloud } from './own-cloud.ts'

const LONG = { timeout: 900_000, interval: 500 }

/** 45 KiB that hardly compress. */
const SCRIPT = randomBytes(45 * 768).toString('base64')
const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const group = (count: unknown, member: object, more = {}) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: member },
  ...more,
})
const named = <T>(count: number, each: (index: number) => T) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, each(index)]))
const script = { get_file: 'script' }
const member = { type: 'member.yaml', properties: { index: '%index%' } }
const memberTemplate = (body: object) => hot({ parameters: { index: { type: 'string' } }, ...body })
/** 3 MiB, and different for each member. */
const inflated = {
  str_replace: { template: 'X'.repeat(70), params: { X: { list_join: ['', [{ get_param: 'index' }, script]] } } },
}
const server = (userData: unknown) => ({
  type: 'OS::Nova::Server',
  properties: {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ allocate_network: 'none' }],
    user_data_format: 'RAW',
    user_data: userData,
  },
})

interface Case {
  /** The limit that refuses it. Without one, it is built. */
  readonly limit?: string
  readonly template: object
  readonly files?: Record<string, string>
}

const CASES: Record<string, Case> = {
  '900 outputs that each give one file of 500 KiB': {
    limit: 'valueBytes',
    template: { outputs: named(900, () => ({ value: script })) },
    files: { script: 'x'.repeat(500 * 1024) },
  },
  'as many such outputs as are allowed, read from a resource': {
    template: {
      resources: { held: value(script) },
      outputs: named(32, () => ({ value: { get_attr: ['held', 'value'] } })),
    },
    files: { script: 'x'.repeat(500 * 1024) },
  },
  '2,500 configs that share a script': {
    template: {
      resources: { group: group(2500, { type: 'OS::Heat::SoftwareConfig', properties: { config: script } }) },
    },
  },
  '2,500 servers that share a script': { template: { resources: { group: group(2500, server(script)) } } },
  '2,500 nested stacks that each put the same script together': {
    template: { resources: { group: group(2500, member) } },
    files: { 'member.yaml': memberTemplate({ resources: { one: value({ list_join: ['', [script, 'exit']] }) } }) },
  },
  '2,500 members whose scripts differ a little': {
    limit: 'stackBytes',
    template: { resources: { group: group(2500, value(script)) } },
    files: { script: `${SCRIPT}%index%` },
  },
  'as many such members as are allowed': {
    template: { resources: { group: group(1350, value(script)) } },
    files: { script: `${SCRIPT}%index%` },
  },
  'members that each compute 3 MiB of metadata': {
    limit: 'stackBytes',
    template: { resources: { first: value(2500), group: group({ get_attr: ['first', 'value'] }, member) } },
    files: { 'member.yaml': memberTemplate({ resources: { one: { ...value(1), metadata: { note: inflated } } } }) },
  },
  'members that each have 10,000 empty maps': {
    limit: 'stackBytes',
    template: { resources: { group: group(2500, value(Array.from({ length: 10_000 }, () => ({})))) } },
  },
  'as many of those as are allowed': {
    template: { resources: { group: group(31, value(Array.from({ length: 10_000 }, () => ({})))) } },
  },
  'a group of 5,000 that depends on 5,000 values': {
    template: {
      resources: {
        ...named(5000, value),
        group: group(5000, value(1), { depends_on: Object.keys(named(5000, value)) }),
      },
    },
  },
  'as many resources as are allowed': {
    template: { resources: { group: group(29_999, value('%index%')) } },
  },
  'as many servers as are allowed': {
    template: { resources: { group: group(10_000, server('%index%')) } },
  },
}

/** Each of these takes between half a minute and many minutes. test/unit/engine/size-limit.test.ts has small ones. */
const EXTREME = /^as many|^2,500 (servers|nested)|^members that|^a group of/
const chosen = Object.entries(CASES).filter(([name]) => process.env.MEMORY_EXTREMES || !EXTREME.test(name))
const test = endToEnd({ sites: chosen.length, shareOperator: false })

async function startInPod(
  suite: Suite,
  site: Site,
  address: string,
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
) {
  const args = ['--settle-time=1s', `--signal-address=${address}`, `--signal-url=http://${address}`]
  const operator = await startOperator({
    cluster: suite.cluster,
    namespaces: [site],
    args,
    capped: true,
  })
  onTestFinished(async () => void (await operator.kill()))
  return operator
}

const peakMib = ({ pid }: Operator) => Math.round(residentMib(pid, 'VmHWM'))

async function until(operator: Operator, condition: () => Promise<unknown>) {
  const died = () =>
    operator.cap!.exceeded
      ? 'killed at its memory limit'
      : /out of memory|"level":"error"/.exec(operator.logs())?.input.slice(-1500)
  await vi.waitUntil(async () => died() ?? (await condition()), LONG)
  expect(died()).toBeUndefined()
}

async function outcome(site: Site, operator: Operator) {
  const settled = async () => {
    const stack = await site.get('hs', 'large')
    const current = stack.status.observedGeneration === stack.metadata.generation
    return current && ['Succeeded', 'Invalid', 'Failed'].includes(ready(stack).reason)
  }
  await until(operator, settled)
  return ready(await site.get('hs', 'large'))
}

test.runIf(process.platform === 'linux').for(chosen)(
  'within the memory of the Pod: %s',
  { timeout: 1_800_000 },
  async ([name, { limit, template, files }], { site, suite, onTestFinished }) => {
    const cloud = await ownCloud({ site, onTestFinished }, { log: false })
    const address = `127.0.0.1:${await freePort()}`
    const first = await startInPod(suite, site, address, { onTestFinished })
    const inline = Object.entries({ script: SCRIPT, ...files }).map(([path, text]) => [path, { inline: text }])
    const spec = { cloud: CLOUD, template: { inline: hot(template) }, files: Object.fromEntries(inline) }
    await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(heatStack('large', spec)) })
    const expected = limit ? { status: 'False', message: expect.stringContaining(`(${limit},`) } : { status: 'True' }
    expect(await outcome(site, first)).toMatchObject(expected)
    // Anyone can make the signal endpoint load a stack's state, by guessing at a token.
    const guess = () => fetch(`http://${address}/${site.name}/large/${'0'.repeat(64)}`, { method: 'POST', body: '{}' })
    expect((await guess()).status).toBe(404)
    if (!limit) {
      // For a while the stack has the old group and the new one, and both scripts.
      const renamed = hot(template).replace('"group":', '"renamed":')
      const changed = { inline: `changed ${files?.script ?? SCRIPT}` }
      const next = heatStack('large', {
        ...spec,
        template: { inline: renamed },
        files: { ...spec.files, script: changed },
      })
      await site.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], { input: JSON.stringify(next) })
      expect(await outcome(site, first)).toMatchObject(expected)
    }
    const peaks = [peakMib(first)]
    await first.kill()

    const second = await startInPod(suite, site, address, { onTestFinished })
    await site.patch('large', { spec: { timeout: '2h' } })
    await site.apply(heatStack('small', { template: { inline: echo() }, parameters: { value: 'small' } }))
    const [again] = await Promise.all([outcome(site, second), guess(), site.untilOutput('small', 'small')])
    expect(again).toMatchObject(expected)
    await site.kubectl(['delete', 'hs', 'large', '--wait=false'])
    await until(second, async () => !(await site.get('hs', 'large')))
    expect(cloud.census()).toEqual([])
    peaks.push(peakMib(second))
    console.info(`peak ${peaks.join(' and ')} of ${second.cap!.description}: ${name}`)
    expect(Math.max(...peaks)).toBeLessThan(POD_MEMORY_MIB)
  },
)
