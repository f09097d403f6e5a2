import { describe, expect, vi } from 'vitest'
import { CLOUD, credentials, echo, endToEnd, heatStack, hot, PATIENCE } from './harness.ts'
import { Scrape } from './scrape.ts'

const test = endToEnd({ sites: 4 })

const MOVED = 'running the stack on the heavy worker'
const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const group = (count: unknown, more = {}) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def: value('member %index%') },
  ...more,
})
const small = () => heatStack('small', { template: { inline: echo() }, parameters: { value: 'small' } })

function linesOf(operator: { logs(): string }, site: { name: string }, stack: string) {
  return operator
    .logs()
    .split('\n')
    .filter((line) => line.includes(`"namespace":"${site.name}"`) && line.includes(`"stack":"${stack}"`))
}

describe.concurrent('a heavy stack', () => {
  test('lives its whole life on the heavy worker, and is seen like any other', async ({ site, suite }) => {
    const inline = hot({
      parameters: { count: { type: 'number' } },
      resources: { group: group({ get_param: 'count' }) },
      outputs: { value: { value: { get_param: 'count' } } },
    })
    const reader = heatStack('reader', {
      template: { inline: echo('number') },
      parametersFrom: [{ name: 'value', stackOutputRef: { name: 'large', key: 'value' } }],
    })
    await site.apply(heatStack('large', { template: { inline }, parameters: { count: 2000 } }), reader)
    const { status } = await site.untilOutput('large', 2000)
    expect(status).toMatchObject({ stackStatus: 'CREATE_COMPLETE', progress: '2001/2001' })
    await site.untilOutput('reader', 2000)
    await site.patch('large', { spec: { parameters: { count: 2001 } } })
    await site.untilOutput('reader', 2001)
    await site.kubectl(['delete', 'hs', 'reader', 'large'])
    expect(await site.state()).toEqual([])

    const lines = linesOf(suite.operator, site, 'large')
    expect(lines.filter((line) => line.includes(MOVED))).toHaveLength(1)
    expect(lines.filter((line) => line.includes('_FAILED'))).toEqual([])
    expect(lines.some((line) => line.includes('DELETE_COMPLETE'))).toBe(true)
    expect(linesOf(suite.operator, site, 'reader').join()).not.toContain(MOVED)
    const scrape = await Scrape.of(suite.operator)
    expect(scrape.sum('heatstack_operation_duration_seconds_count', { action: 'update' })).toBeGreaterThanOrEqual(2)
  })

  test('keeps its cloud objects when it moves in the middle of an operation', async ({ site, suite }) => {
    const net = { type: 'OS::Neutron::Net', properties: { name: site.name } }
    // Validation cannot know this count, so the stack starts on the light worker.
    const members = group({ get_attr: ['count', 'value'] }, { depends_on: 'first' })
    const slow = { type: 'OS::Heat::TestResource', properties: { wait_secs: 10 } }
    const inline = hot({ resources: { first: net, count: value(2000), group: members, beside: net, slow } })
    await site.apply(credentials(), heatStack('mixed', { cloud: CLOUD, template: { inline } }))
    await site.until('mixed', 'Succeeded')
    expect(linesOf(suite.operator, site, 'mixed').join()).toMatch(
      new RegExp(`Creating revision.*${MOVED}.*All resources are created`),
    )
    expect(await site.networks()).toHaveLength(2)
    expect(site.history.filter(({ status }) => status.failure)).toEqual([])
    await site.kubectl(['delete', 'hs', 'mixed'])
    expect(await site.networks()).toEqual([])
  })

  test('may be a small template with a runaway pattern', async ({ site, suite }) => {
    const text = { type: 'string', default: `${'a'.repeat(40)}!`, constraints: [{ allowed_pattern: '(a+)+b' }] }
    await site.apply(heatStack('runaway', { template: { inline: hot({ parameters: { text } }) } }))
    const { status } = await site.until('runaway', 'Invalid')
    expect(status.failure.message).toContain('took more than 200 ms')
    expect(linesOf(suite.operator, site, 'runaway').join()).toContain(MOVED)
  })

  test('is refused for its own fault and no other, while small stacks go on', async ({ site, suite }) => {
    const lines = Array.from({ length: 20_000 }, (_, index) => `  r${index}: {type: OS::Heat::None}`)
    const inline = ['heat_template_version: 2021-04-16', 'resources:', ...lines, '  last: {type: OS::Heat::Valeu}']
    await site.kubectl(['create', '-f', '-'], {
      input: JSON.stringify(heatStack('flat', { template: { inline: inline.join('\n') } })),
    })
    await vi.waitFor(() => expect(linesOf(suite.operator, site, 'flat').join()).toContain(MOVED), PATIENCE)
    await site.apply(small())
    await site.untilOutput('small', 'small')
    const { status } = await site.until('flat', 'Invalid')
    expect(status.failure.message).toContain('OS::Heat::Valeu')
    const failures = site.history.flatMap((stack) => stack.status.failure?.message ?? [])
    expect(new Set(failures).size).toBe(1)
  })
})
