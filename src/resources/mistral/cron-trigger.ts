import type { ResourceContext } from '../../engine/resource/context.ts'
import type { MarkedObject } from '../../engine/resource/resource-type.ts'
import { integer, map, record, string } from '../../engine/resource/schema.ts'
import { parseTime } from '../../hot/constraints/custom-constraints.ts'
import { dumps } from '../../hot/value/json.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { stringAt } from '../../hot/value/value.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import type { HookContext } from '../common/hook-context.ts'
import { hasKey, MARKER_KEY, withoutCopies } from '../common/marker.ts'
import { nameTaken } from '../common/name-taken.ts'
import { atLeastOne } from '../common/property-rules.ts'
import { idOf, textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { withTrust } from '../common/trust.ts'
import { dictIn, findNamed, isOwn, mistral, nameOf, workflowField } from './api.ts'

const properties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  workflow: record('What it starts.', {
    name: string('The name or id of the workflow.').required().custom('mistral.workflow'),
    input: map("Each execution's input."),
  }).required(),
  pattern: string('When it fires, as a cron expression in UTC.').custom('cron_expression'),
  first_time: string('When it first fires, as `YYYY-MM-DD HH:MM` in UTC.'),
  count: integer('How many times it fires. By default there is no limit with a pattern, and it is once without.'),
}

/** A trigger has no free text, and cannot be edited. Mistral passes parameters that it does not know along unread. */
function markerOf({ workflow_params }: JsonObject): string | undefined {
  return stringAt(dictIn(workflow_params), MARKER_KEY)
}

/** One that was deleted and made again under its name is someone else's. */
async function read(context: HookContext, name = context.id): Promise<JsonObject | undefined> {
  const live = await findNamed(context, 'cron_triggers', name)
  return live && (context.foreign || hasKey(markerOf(live), context.key)) ? live : undefined
}

/** Mistral deletes a trigger once it has fired for the last time. Making it again would run the workflow again. */
function mayHaveFinished({ properties: given, clock }: ResourceContext<Cloud, typeof properties>): boolean {
  const { count, pattern, first_time } = given
  const isFinite = Boolean(count) || (Boolean(first_time) && !pattern)
  return isFinite && (parseTime(first_time ?? '') ?? 0) <= clock.now() + 60_000
}

async function listMarked(context: HookContext): Promise<MarkedObject[]> {
  const found = await mistral(context).list(['cron_triggers'], 'cron_triggers', { shared: true })
  const marked = found.flatMap((live) => {
    const [name, marker] = [textOf(live.name), markerOf(live)]
    return marker === undefined || !isOwn(context, live) ? [] : [{ id: name, name, marker }]
  })
  return withoutCopies(marked)
}

export const cronTrigger = objectType({
  name: 'OS::Mistral::CronTrigger',
  summary: 'Starts a workflow on a schedule.',
  holdsData: false,
  properties,
  attributes: {
    next_execution_time: { description: 'When it next fires, in UTC. Null once it has finished.', live: true },
    remaining_executions: { description: 'How many more times it fires. Null if there is no limit.', live: true },
  },
  validate: (_, terms) => atLeastOne(terms, 'pattern', 'first_time'),
  exclusives: ({ name }) => (name ? [{ key: `cron-trigger:${name}` }] : []),

  async create(context) {
    const { workflow, pattern, first_time, count } = context.properties
    const name = nameOf(context)
    const body = {
      name,
      ...workflowField(workflow.name),
      workflow_input: dumps(workflow.input ?? new Map()),
      workflow_params: JSON.stringify({ [MARKER_KEY]: context.marker }),
      pattern: pattern || undefined,
      first_execution_time: first_time || undefined,
      remaining_executions: count || undefined,
    }
    const isMade = async (): Promise<boolean> => (await read(context, name)) !== undefined
    try {
      await withTrust(context, () => mistral(context).post(['cron_triggers'], body), isMade)
      return name
    } catch (error) {
      throw hasStatus(error, 409) ? nameTaken('cron trigger', name) : error
    }
  },
  find: async (context) => ((await read(context, nameOf(context))) ? [nameOf(context)] : []),
  markers: {
    read: async (context) => markerOf((await findNamed(context, 'cron_triggers', context.id)) ?? {}),
    list: listMarked,
  },

  async delete(context) {
    const live = await read(context)
    if (live) await mistral(context).delete(['cron_triggers', idOf(live)])
  },

  async read(context) {
    const live = await read(context)
    if (!live) {
      const finished = { name: context.id, next_execution_time: null, remaining_executions: 0 }
      return mayHaveFinished(context) ? templateView(finished) : undefined
    }
    const params = new Map([...dictIn(live.workflow_params)].filter(([key]) => key !== MARKER_KEY))
    return templateView({ ...live, workflow_params: dumps(params) })
  },
  check: async (context) => ({ kind: (await read(context)) || mayHaveFinished(context) ? 'ok' : 'missing' }),
})
