import { gnocchi } from '../gnocchi.ts'
import type { Row } from '../row.ts'
import { BALANCER } from './octavia.ts'

const nightly = { time_constraints: [{ name: 'night', start: '0 23 * * *', duration: 3600, timezone: 'Europe/Paris' }] }
const threshold = (metric: string) => ({
  type: 'gnocchi_aggregation_by_metrics_threshold',
  metrics: [metric],
  aggregation_method: 'mean',
  threshold: 1,
})

function gnocchiRow(kind: string, field: string, rule: object, change: object): Row {
  const properties = {
    threshold: 1.5,
    aggregation_method: 'mean',
    granularity: 300,
    comparison_operator: 'gt',
    ...rule,
  }
  const update = { threshold: 2, aggregation_method: 'max', evaluation_periods: 3, ...change }
  return {
    type: `OS::Aodh::Gnocchi${kind}Alarm`,
    standIn: gnocchi,
    properties,
    update,
    replace: nightly,
    updated: { show: { [`gnocchi_${field}_threshold_rule`]: { ...update, granularity: 300 } } },
  }
}

const cpu = { metric: 'cpu', resource_type: 'instance' }

export const rows: Row[] = [
  gnocchiRow('Resources', 'resources', { ...cpu, resource_id: 'one' }, { resource_id: 'two' }),
  gnocchiRow('AggregationByMetrics', 'aggregation_by_metrics', { metrics: ['one', 'two'] }, { metrics: ['three'] }),
  gnocchiRow(
    'AggregationByResources',
    'aggregation_by_resources',
    { ...cpu, query: '{"=":{"id":"a"}}' },
    { metric: 'ram' },
  ),
  {
    type: 'OS::Aodh::EventAlarm',
    properties: {
      event_type: 'compute.instance.*',
      query: [{ field: 'traits.state', op: 'eq', value: 'error' }],
      alarm_actions: ['https://hooks.example/fire'],
    },
    update: {
      severity: 'critical',
      query: undefined,
      alarm_actions: undefined,
      ok_actions: ['https://hooks.example/clear'],
    },
    replace: nightly,
    attributes: { show: { enabled: true, repeat_actions: true, alarm_actions: ['https://hooks.example/fire'] } },
    updated: {
      show: {
        severity: 'critical',
        alarm_actions: [],
        ok_actions: ['https://hooks.example/clear'],
        event_rule: { query: [] },
      },
    },
  },
  {
    type: 'OS::Aodh::CompositeAlarm',
    properties: { composite_rule: { operator: 'or', rules: [threshold('a'), threshold('b')] } },
    update: { composite_rule: { operator: 'and', rules: [threshold('a'), threshold('c')] } },
    replace: nightly,
    updated: { show: { composite_rule: { and: [threshold('a'), threshold('c')] } } },
  },
  {
    type: 'OS::Aodh::LBMemberHealthAlarm',
    base: BALANCER,
    around: {
      pool: {
        type: 'OS::Octavia::Pool',
        properties: { loadbalancer: { get_param: 'lb' }, protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' },
      },
    },
    properties: { pool: { get_resource: 'pool' }, stack: 'one', autoscaling_group_id: 'web' },
    update: { autoscaling_group_id: 'app' },
    replace: { stack: 'two' },
    updated: (ids) => ({
      show: { loadbalancer_member_health_rule: { pool_id: ids.pool, autoscaling_group_id: 'app' } },
    }),
  },
]
