import { Failure } from '../../engine/model/failure.ts'
import type { Difference, MarkedObject, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { isList } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Api, Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { type HookContext, plainTerms } from '../common/hook-context.ts'
import { markerIn, replaceMarker, unmarked, withoutCopies } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf, textsOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { withoutNeedlessTrust } from '../common/trust.ts'
import { differencesByProperty } from '../rest/comparison.ts'
import { fieldOf, requestBody } from '../rest/request-body.ts'
import { alarmProperties, STATES } from './alarm-properties.ts'
import { explainRefusedTrust } from './trust-actions.ts'

/** One kind of alarm. */
export interface AlarmKind {
  /** Aodh's name for it. */
  readonly type: string
  readonly summary: string
  /** The properties that make up its rule. */
  readonly rule: Schema
  /** Adjusts the rule that follows from them. */
  adjust?(rule: JsonObject): JsonObject
  /** Takes out of a stored rule what Aodh has added to confine it to the user's project. */
  withoutProjectScope?(stored: JsonObject, wanted: JsonObject): JsonObject
  readonly notRun?: string
}

const HEAT_ACTION =
  "trust+heat:// has Aodh call the Heat endpoint in the cloud's catalog, which heals nothing unless that is heatstack-api. Use drift correction or the mark-unhealthy annotation."

const POLICIES = ['AWS::AutoScaling::ScalingPolicy', 'OS::Heat::ScalingPolicy']

function aodh(context: HookContext): Api {
  return context.cloud.api('alarming', context)
}

/** An action may be the name of a scaling policy beside the alarm. */
function actionUrl(context: HookContext, action: string): string {
  const path = context.path.replace(/[^/]*$/, () => action)
  const policy = POLICIES.flatMap((type) => context.peersOfType(type)).findLast((peer) => peer.path === path)
  const url = policy?.address?.url.value
  return typeof url === 'string' ? url : withoutNeedlessTrust(action)
}

function commonFields(context: HookContext): JsonObject {
  const given = plainTerms(context.terms)
  const actions = STATES.map((state): [string, string[]] => [
    `${state}_actions`,
    [
      ...textsOf(given[`${state}_actions`])
        .filter(Boolean)
        .map((action) => actionUrl(context, action)),
      ...textsOf(given[`${state}_queues`]).map(
        (queue_name) => `trust+zaqar://?${new URLSearchParams({ queue_name }).toString()}`,
      ),
    ],
  ])
  // Aodh writes a description where there is none.
  const { description, ...fields } = requestBody(alarmProperties, given)
  return { ...fields, ...(description && { description }), ...Object.fromEntries(actions) }
}

function ruleOf(kind: AlarmKind, context: HookContext): JsonObject {
  const rule = requestBody(kind.rule, plainTerms(context.terms))
  return kind.adjust?.(rule) ?? rule
}

function bodyOf(kind: AlarmKind, context: HookContext): JsonObject {
  return { type: kind.type, ...commonFields(context), [`${kind.type}_rule`]: ruleOf(kind, context) }
}

/** Aodh only takes the whole alarm. A description that the template does not state stays. */
async function replaceAlarm(kind: AlarmKind, context: HookContext, more?: JsonObject): Promise<void> {
  const path = ['alarms', context.id]
  const { name, state, description } = await aodh(context).get(path)
  const body = { description, ...bodyOf(kind, context), name, state, ...more }
  await aodh(context)
    .put(path, { ...body, description: withMarker(body.description, context.marker) })
    .catch((error: unknown) => explainRefusedTrust(body, error))
}

function withMarker(description: Json | undefined, marker: string | undefined): string {
  return replaceMarker(textOf(description), marker, Infinity)
}

function read(context: HookContext): Promise<JsonObject | undefined> {
  return aodh(context).read('alarms', context.id)
}

async function writeMarker(kind: AlarmKind, context: HookContext, marker: string | undefined): Promise<void> {
  const live = await read(context)
  if (!live || markerIn(live.description) === marker) return
  // Aodh would confine the rule to the project a second time.
  const [field, stored] = [`${kind.type}_rule`, objectIn(live[`${kind.type}_rule`])]
  const rule = kind.withoutProjectScope?.(stored, ruleOf(kind, context)) ?? stored
  await aodh(context).put(['alarms', context.id], {
    ...live,
    [field]: rule,
    description: withMarker(live.description, marker),
  })
}

async function listMarked(kind: AlarmKind, context: HookContext): Promise<MarkedObject[]> {
  const found = await aodh(context).list(['alarms'], 'items', { shared: true })
  const marked = found.flatMap(({ type, alarm_id, name, description }) => {
    const marker = type === kind.type ? markerIn(description) : undefined
    return marker === undefined ? [] : [{ id: textOf(alarm_id), name: textOf(name), marker }]
  })
  return withoutCopies(marked)
}

/** Aodh shows an action that has no host without its slashes, as in `trust+zaqar:?queue_name=a` and `log:`. */
function comparable(fields: JsonObject): JsonObject {
  const respell = (action: string): string => withoutNeedlessTrust(action).replace(/^([\w+.-]+:)\/\/(?=\?|$)/, '$1')
  const actions = STATES.map((state) => [`${state}_actions`, textsOf(fields[`${state}_actions`]).map(respell)] as const)
  return { ...fields, ...Object.fromEntries(actions) }
}

function differencesOf(kind: AlarmKind, context: HookContext, live: JsonObject): Record<string, Difference> {
  const schema = Object.entries(kind.rule)
  const [wanted, stored] = [ruleOf(kind, context), objectIn(live[`${kind.type}_rule`])]
  const propertyOf = (field: string): string | undefined =>
    (schema.find(([name, { spec }]) => fieldOf(name, spec) === field) ?? schema[0])?.[0]
  const inRule = differencesByProperty(wanted, kind.withoutProjectScope?.(stored, wanted) ?? stored, propertyOf)
  return { ...differencesByProperty(comparable(commonFields(context)), comparable(live)), ...inRule }
}

export function alarm(name: string, kind: AlarmKind): ResourceType<Cloud> {
  return objectType({
    name,
    summary: kind.summary,
    notRun: kind.notRun,
    holdsData: false,
    properties: { ...kind.rule, ...alarmProperties },
    attributes: {},
    warnings: (terms) =>
      STATES.map((state) => `${state}_actions`).flatMap((property) => {
        const actions = terms.get(property)
        const heals =
          isList(actions) && actions.some((each) => typeof each === 'string' && each.startsWith('trust+heat:'))
        return problemIf(heals, property, HEAT_ACTION)
      }),
    implicitDependencies(self, siblings) {
      const actions = STATES.map((state) => self.properties.get(`${state}_actions`))
        .filter(isList)
        .flat()
      return POLICIES.flatMap((type) => siblings.ofType(type)).filter((policy) => actions.includes(policy.name))
    },

    // No property names an alarm, so its name is always the generated one, which ends in the key's last digits.
    async create(context) {
      const body = bodyOf(kind, context)
      const marked = body.description ? { description: withMarker(body.description, context.marker) } : {}
      const created = await aodh(context)
        .post(['alarms'], { ...body, ...marked, name: context.physicalName })
        .catch((error: unknown) => explainRefusedTrust(body, error))
      if (created.alarm_id) return textOf(created.alarm_id)
      throw new Failure('Transport', 'The answer to creating an alarm has no id.', { uncertain: true })
    },
    async find(context) {
      const query = { 'q.field': 'name', 'q.op': 'eq', 'q.value': context.physicalName }
      const found = await aodh(context).list(['alarms'], 'items', { query })
      return found.filter((each) => each.name === context.physicalName).map((each) => textOf(each.alarm_id))
    },
    markers: {
      read: async (context) => markerIn((await read(context))?.description),
      write: (context, marker) => writeMarker(kind, context, marker),
      list: (context) => listMarked(kind, context),
    },
    // The marker joins the description that Aodh has written.
    completeCreate: (context) => writeMarker(kind, context, context.marker),
    update: (context, { before, after }) =>
      replaceAlarm(kind, context, before.description && !after.description ? { description: '' } : {}),
    suspend: (context) => replaceAlarm(kind, context, { enabled: false }),
    resume: (context) => replaceAlarm(kind, context),
    async delete(context) {
      await aodh(context).delete(['alarms', context.id])
    },

    read: async (context) => templateView(await read(context)),
    async check(context) {
      const live = await read(context)
      if (!live) return { kind: 'missing' }
      return healthFrom(differencesOf(kind, context, unmarked(live)))
    },
  })
}
