import { expect, onTestFinished, test } from 'vitest'
import { Harness } from '../../../../testbed/engine/engine.ts'
import { endpoint, scriptedCloud } from '../../../../testbed/cloud/scripted-cloud.ts'

type Stored = Record<string, { query: unknown }>

const SCALING = {
  group: {
    type: 'OS::Heat::AutoScalingGroup',
    properties: { min_size: 0, max_size: 1, resource: { type: 'OS::Heat::None' } },
  },
  grow: {
    type: 'OS::Heat::ScalingPolicy',
    properties: {
      auto_scaling_group_id: { get_resource: 'group' },
      adjustment_type: 'change_in_capacity',
      scaling_adjustment: 1,
    },
  },
}

/** Creates one alarm on an Aodh that stores `confine(request)`. These kinds cannot be stored on the lab. */
async function created(type: string, properties: object, confine = (_alarm: Stored) => {}, more: object = {}) {
  const cloud = await scriptedCloud()
  cloud.token.catalog = [endpoint('alarming', cloud.url)]
  cloud.on('GET /v2/alarms', { body: [] })
  cloud.on('PUT /v2/alarms/one', ({ body }) => {
    const alarm = JSON.parse(body)
    confine(alarm)
    cloud.on('GET /v2/alarms/one', { body: alarm })
    return { body: alarm }
  })
  cloud.on('POST /v2/alarms', ({ body }) => {
    const alarm = { ...JSON.parse(body), alarm_id: 'one' }
    confine(alarm)
    cloud.on('GET /v2/alarms/one', { body: alarm })
    return { body: alarm }
  })
  const stack = new Harness({
    cloud: cloud.clouds.access({ keys: cloud.keys }, 'stack'),
    signalUrl: 'https://signals.example/team/web',
  })
  onTestFinished(() => stack.stop())
  const { failure } = await stack.apply({ resources: { alarm: { type: `OS::Aodh::${type}`, properties }, ...more } })
  expect(failure).toBeUndefined()
  return { stack, sent: JSON.parse(cloud.seen('POST /v2/alarms')[0]!.body) }
}

test.for([
  ['cpu_util', 'metadata.user_metadata.stack'],
  ['image.size', 'metadata.metering.stack'],
])('matching_metadata on the meter %s becomes a filter on %s', async ([meter_name, field]) => {
  const properties = { meter_name, threshold: 5, matching_metadata: { 'metadata.metering.stack': 7 } }
  const { stack, sent } = await created('Alarm', properties, (alarm) => {
    const rule = alarm.threshold_rule!
    rule.query = [rule.query, { field: 'project_id', op: 'eq', value: 'mine' }].flat()
  })
  expect(sent.threshold_rule).toEqual({ meter_name, threshold: 5, query: [{ field, op: 'eq', value: '7' }] })
  expect(await stack.drift()).toEqual([])
})

test('a query that Aodh has confined to the project has not drifted', async () => {
  const properties = { metric: 'cpu', resource_type: 'instance', threshold: 1, query: '{"=":  {"id": "a"}}' }
  const { stack } = await created('GnocchiAggregationByResourcesAlarm', properties, (alarm) => {
    const rule = alarm.gnocchi_aggregation_by_resources_threshold_rule!
    rule.query = JSON.stringify({ and: [{ '=': { project_id: 'mine' } }, JSON.parse(rule.query as string)] })
  })
  expect(await stack.drift()).toEqual([])
})

test('a Prometheus alarm calls the scaling policy that an action names', async () => {
  const rule = { query: 'up', threshold: 0.5, comparison_operator: 'lt' }
  const { sent } = await created('PrometheusAlarm', { ...rule, alarm_actions: ['grow'] }, undefined, SCALING)
  expect(sent).toMatchObject({
    type: 'prometheus',
    prometheus_rule: rule,
    alarm_actions: [expect.stringMatching(/^https:\/\/signals\.example\/./)],
  })
})

test("only the operator's own signal URLs lose trust+, for which Aodh would need a trust", async () => {
  const own = { str_replace: { template: 'trust+url', params: { url: { get_attr: ['grow', 'signal_url'] } } } }
  const other = 'trust+https://heat.example/v1/signal'
  const { stack, sent } = await created('EventAlarm', { alarm_actions: [own, other] }, undefined, SCALING)
  expect(sent.alarm_actions).toEqual([expect.stringMatching(/^https:\/\/signals\.example\/team\/web\/./), other])
  expect(await stack.drift()).toEqual([])
})

test('an alarm that was stored with trust+ before a signal URL has not drifted', async () => {
  const alarm_actions = [`trust+https://signals.example/team/web/${'0f'.repeat(32)}`]
  const { stack } = await created('EventAlarm', { alarm_actions }, (alarm) => Object.assign(alarm, { alarm_actions }))
  expect(await stack.drift()).toEqual([])
})
