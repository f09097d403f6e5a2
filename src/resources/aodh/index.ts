import { isDeepStrictEqual } from 'node:util'
import { integer, list, map, record, string } from '../../engine/resource/schema.ts'
import { fromPlain, type JsonObject } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import { isObject, objectIn, objectsIn, parseJson } from '../../openstack/http/fields.ts'
import { textOf } from '../common/response.ts'
import { comparison, evaluationPeriods, filters } from './alarm-properties.ts'
import { alarm } from './alarm.ts'
import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'

const gnocchi = {
  ...comparison,
  aggregation_method: string('How measures are combined, such as mean.').updatable(),
  granularity: integer('The length of a period, in seconds.').updatable(),
  evaluation_periods: evaluationPeriods,
}
const metric = string('The name of the metric.').required().updatable()
const resourceType = string('The type of resource in Gnocchi.').required().updatable()

const NO_GNOCCHI =
  'The lab has no Gnocchi, so the alarm has never been evaluated. Its whole life was run on the real Aodh, with a stand-in for the two questions that Aodh asks Gnocchi.'

/** The samples of these meters hold a server's metadata under `user_metadata`. */
const NOVA_METERS =
  /^(instance|memory(\.usage|\.resident)?|cpu(_util)?|vcpus|disk\.(root|ephemeral)\.size|disk\.(device\.)?(read|write)\.(requests|bytes)(\.rate)?|network\.(incoming|outgoing)\.(bytes|packets)(\.rate)?)$/

function withMetadataFilters({ matching_metadata, query, ...rule }: JsonObject): JsonObject {
  const prefix = NOVA_METERS.test(textOf(rule.meter_name)) ? 'user_metadata' : 'metering'
  const matching = Object.entries(objectIn(matching_metadata)).map(([key, value]) => ({
    field: `metadata.${prefix}.${key.replace(/^(metadata\.)?((metering|user_metadata)\.)?/, '')}`,
    op: 'eq',
    value: str(fromPlain(value)),
  }))
  return { ...rule, query: [...objectsIn(query), ...matching] }
}

function withoutProjectFilter(stored: JsonObject, wanted: JsonObject): JsonObject {
  const isProject = ({ field }: JsonObject): boolean => field === 'project_id'
  if (objectsIn(wanted.query).some(isProject)) return stored
  return { ...stored, query: objectsIn(stored.query).filter((filter) => !isProject(filter)) }
}

/** A member's query is stored as `{"and": [its project, the query]}`. */
function unwrappedQuery(stored: JsonObject, wanted: JsonObject): JsonObject {
  const outer = parseJson(textOf(stored.query))
  const inner = isObject(outer) ? objectsIn(outer.and)[1] : undefined
  return isDeepStrictEqual(inner, parseJson(textOf(wanted.query))) ? { ...stored, query: wanted.query } : stored
}

/** Alarms. */
export const aodhService: ServiceDescriptor = {
  endpoint: {
    name: 'alarming',
    title: 'Aodh',
    types: ['alarming', 'alarm'],
    version: 'v2',
    usually: { singular: undefined, plural: 'items' },
    notFound: { formats: ['wrapped-wsme', 'pecan'] },
  },
  types: [
    alarm('OS::Aodh::EventAlarm', {
      type: 'event',
      summary: 'An alarm that fires on an event in the cloud.',
      rule: { event_type: string('The type of event, with * as a wildcard.').default('*').updatable(), query: filters },
    }),
    alarm('OS::Aodh::GnocchiResourcesAlarm', {
      type: 'gnocchi_resources_threshold',
      summary: 'An alarm on a metric of one resource.',
      notRun: NO_GNOCCHI,
      rule: {
        ...gnocchi,
        metric,
        resource_type: resourceType,
        resource_id: string('The id of the resource.').required().updatable(),
      },
    }),
    alarm('OS::Aodh::GnocchiAggregationByMetricsAlarm', {
      type: 'gnocchi_aggregation_by_metrics_threshold',
      summary: 'An alarm on several metrics together.',
      notRun: NO_GNOCCHI,
      rule: { ...gnocchi, metrics: list('The ids of the metrics.').required().updatable() },
    }),
    alarm('OS::Aodh::GnocchiAggregationByResourcesAlarm', {
      type: 'gnocchi_aggregation_by_resources_threshold',
      summary: 'An alarm on a metric of all the resources that match a query.',
      withoutProjectScope: unwrappedQuery,
      notRun: NO_GNOCCHI,
      rule: {
        ...gnocchi,
        metric,
        resource_type: resourceType,
        query: string("Which resources, in Gnocchi's query language.").required().updatable(),
      },
    }),
    alarm('OS::Aodh::PrometheusAlarm', {
      type: 'prometheus',
      summary: 'An alarm on the result of a Prometheus query.',
      notRun:
        "The lab's Aodh is older than this kind of alarm. Its request is checked against the source of a newer Aodh.",
      rule: { ...comparison, query: string('The query, in PromQL.').required().updatable() },
    }),
    alarm('OS::Aodh::CompositeAlarm', {
      type: 'composite',
      summary: 'An alarm that combines several threshold rules.',
      rule: {
        composite_rule: record('The rules, and how they combine.', {
          operator: string('Whether any rule or all of them must hold.').required().oneOf('or', 'and'),
          rules: list('Threshold rules, or combinations of them.').required().length({ min: 2 }),
        })
          .required()
          .updatable(),
      },
      adjust({ composite_rule }) {
        const { operator, rules } = objectIn(composite_rule)
        return { [textOf(operator)]: rules }
      },
    }),
    alarm('OS::Aodh::LBMemberHealthAlarm', {
      type: 'loadbalancer_member_health',
      summary:
        "An alarm that fires when a member of a load balancer's pool is unhealthy. The action `trust+heat://` calls the Heat endpoint in the cloud's catalog, so it replaces no member of a stack that this endpoint does not know.",
      rule: {
        pool: string('The pool.').required().resolves('octavia.pool').sentAs('pool_id').updatable(),
        stack: string('The id of the stack that the members belong to.').required().sentAs('stack_id'),
        autoscaling_group_id: string('The id of the group that the members belong to.').required().updatable(),
      },
    }),
    alarm('OS::Aodh::Alarm', {
      type: 'threshold',
      notRun:
        "The lab's Aodh no longer has this kind of alarm. Its request is checked against the source of an older Aodh.",
      summary: "An alarm on a meter in Ceilometer's retired API. Use a Gnocchi or Prometheus alarm instead.",
      rule: {
        ...comparison,
        meter_name: string('The meter to watch.').required(),
        statistic: string('How samples are combined.').oneOf('count', 'avg', 'sum', 'min', 'max').updatable(),
        period: integer('The length of a period, in seconds.').updatable(),
        evaluation_periods: evaluationPeriods,
        matching_metadata: map('Metadata that a sample must have.').default({}).updatable(),
        query: filters,
      },
      adjust: withMetadataFilters,
      withoutProjectScope: withoutProjectFilter,
    }),
  ],
}
