import { Failure } from '../../engine/model/failure.ts'
import type { MarkedObject, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { isList } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import type { Api, Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { markerIn, remarkText, unmarked, withoutCopies } from '../common/marker.ts'
import { differingFields } from '../rest/comparison.ts'
import { plainTerms, type CallContext } from '../common/hook-context.ts'
import { fieldOf, requestBody } from '../rest/request-body.ts'
import { textOf, textsOf } from '../common/response.ts'
import { shown } from '../common/shown.ts'
import { common, STATES } from './alarm-properties.ts'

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
  unconfined?(stored: JsonObject, wanted: JsonObject): JsonObject
  readonly notRun?: string
}

const POLICIES = ['AWS::AutoScaling::ScalingPolicy', 'OS::Heat::ScalingPolicy']

function aodh(session: CallContext): Api {
  return session.cloud.api('alarming', session)
}

/** An action may be the name of a scaling policy beside the alarm. */
function actionUrl(session: CallContext, action: string): string {
  const path = (session.path ?? '').replace(/[^/]*$/, () => action)
  const policy = POLICIES.flatMap((type) => session.peersOfType?.(type) ?? []).findLast((peer) => peer.path === path)
  const url = policy?.address?.url.value
  return typeof url === 'string' ? url : action
}

function commonFields(session: CallContext): JsonObject {
  const given = plainTerms(session.terms)
  const actions = STATES.map((state): [string, string[]] => [
    `${state}_actions`,
    [
      ...textsOf(given[`${state}_actions`])
        .filter(Boolean)
        .map((action) => actionUrl(session, action)),
      ...textsOf(given[`${state}_queues`]).map(
        (queue_name) => `trust+zaqar://?${new URLSearchParams({ queue_name }).toString()}`,
      ),
    ],
  ])
  // Aodh writes a description where there is none.
  const { description, ...fields } = requestBody(common, given)
  return { ...fields, ...(description && { description }), ...Object.fromEntries(actions) }
}

function ruleOf(kind: AlarmKind, session: CallContext): JsonObject {
  const rule = requestBody(kind.rule, plainTerms(session.terms))
  return kind.adjust?.(rule) ?? rule
}

function bodyOf(kind: AlarmKind, session: CallContext): JsonObject {
  return { type: kind.type, ...commonFields(session), [`${kind.type}_rule`]: ruleOf(kind, session) }
}

/** Aodh only takes the whole alarm. A description that the template does not state stays. */
async function rewrite(kind: AlarmKind, session: CallContext, more?: JsonObject): Promise<void> {
  const path = ['alarms', session.id]
  const { name, state, description } = await aodh(session).get(path)
  const body = { description, ...bodyOf(kind, session), name, state, ...more }
  await aodh(session).put(path, { ...body, description: remark(body.description, session.marker) })
}

function remark(description: Json | undefined, marker: string | undefined): string {
  return remarkText(textOf(description), marker, Infinity)
}

function read(session: CallContext): Promise<JsonObject | undefined> {
  return aodh(session).read('alarms', session.id)
}

async function writeMarker(kind: AlarmKind, session: CallContext, marker: string | undefined): Promise<void> {
  const live = await read(session)
  if (!live || markerIn(live.description) === marker) return
  // Aodh would confine the rule to the project a second time.
  const [field, stored] = [`${kind.type}_rule`, objectIn(live[`${kind.type}_rule`])]
  const rule = kind.unconfined?.(stored, ruleOf(kind, session)) ?? stored
  await aodh(session).put(['alarms', session.id], {
    ...live,
    [field]: rule,
    description: remark(live.description, marker),
  })
}

async function listMarked(kind: AlarmKind, session: CallContext): Promise<MarkedObject[]> {
  const found = await aodh(session).list(['alarms'], 'items', { shared: true })
  const marked = found.flatMap(({ type, alarm_id, name, description }) => {
    const marker = type === kind.type ? markerIn(description) : undefined
    return marker === undefined ? [] : [{ id: textOf(alarm_id), name: textOf(name), marker }]
  })
  return withoutCopies(marked)
}

function drifted(kind: AlarmKind, session: CallContext, live: JsonObject): string[] {
  const schema = Object.entries(kind.rule)
  const [wanted, stored] = [ruleOf(kind, session), objectIn(live[`${kind.type}_rule`])]
  const inRule = differingFields(wanted, kind.unconfined?.(stored, wanted) ?? stored).flatMap(
    (field) => (schema.find(([name, { spec }]) => fieldOf(name, spec) === field) ?? schema[0])?.[0] ?? [],
  )
  return [...new Set([...differingFields(commonFields(session), live), ...inRule])]
}

export function alarm(name: string, kind: AlarmKind): ResourceType<Cloud> {
  return objectType({
    name,
    summary: kind.summary,
    notRun: kind.notRun,
    properties: { ...kind.rule, ...common },
    attributes: {},
    implicitDependencies(self, siblings) {
      const actions = STATES.map((state) => self.properties.get(`${state}_actions`))
        .filter(isList)
        .flat()
      return POLICIES.flatMap((type) => siblings.ofType(type)).filter((policy) => actions.includes(policy.name))
    },

    // No property names an alarm, so its name is always the generated one, which ends in the key's last digits.
    async create(context) {
      const body = bodyOf(kind, context)
      const marked = body.description ? { description: remark(body.description, context.marker) } : {}
      const created = await aodh(context).post(['alarms'], { ...body, ...marked, name: context.physicalName })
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
      rewrite(kind, context, before.description && !after.description ? { description: '' } : {}),
    suspend: (context) => rewrite(kind, context, { enabled: false }),
    resume: (context) => rewrite(kind, context),
    async delete(context) {
      await aodh(context).delete(['alarms', context.id])
    },

    read: async (context) => shown(await read(context)),
    async check(context) {
      const live = await read(context)
      if (!live) return { kind: 'missing' }
      const properties = drifted(kind, context, unmarked(live))
      return properties.length > 0 ? { kind: 'changed', properties } : { kind: 'ok' }
    },
  })
}
