import { boolean, integer, list, listOf, number, type Property, record, string } from '../../engine/resource/schema.ts'
import type { Value } from '../../hot/value/value.ts'

export const STATES = ['alarm', 'ok', 'insufficient_data'] as const
const OPERATORS = ['le', 'ge', 'eq', 'lt', 'gt', 'ne']

function actions(when: string): Property<readonly Value[] | undefined> {
  return list(`The URLs to call when ${when}.`).updatable().sentAs(false)
}

function queues(when: string): Property<readonly string[]> {
  return listOf(`The Zaqar queues to post to when ${when}.`, string('A queue.').custom('zaqar.queue'))
    .default([])
    .updatable()
    .sentAs(false)
}

const [FIRES, CLEARS, LACKS_DATA] = ['it fires', 'it returns to normal', 'it has too little data']

/** What every alarm has. Heat spells two of the defaults as text. */
export const alarmProperties = {
  description: string('What it is for.').updatable(),
  enabled: boolean('Whether it is evaluated.').default('true').updatable(),
  severity: string('How serious it is.').default('low').oneOf('low', 'moderate', 'critical').updatable(),
  repeat_actions: boolean('Whether to act at every evaluation, and not only on a change of state.')
    .default('true')
    .updatable(),
  alarm_actions: actions(FIRES),
  ok_actions: actions(CLEARS),
  insufficient_data_actions: actions(LACKS_DATA),
  alarm_queues: queues(FIRES),
  ok_queues: queues(CLEARS),
  insufficient_data_queues: queues(LACKS_DATA),
  time_constraints: listOf(
    'When it is evaluated. By default, always.',
    record('A recurring span of time.', {
      name: string('Its name.').required(),
      description: string('What it is for.'),
      start: string('When it begins, as a cron expression.').required().custom('cron_expression'),
      duration: integer('How many seconds it lasts.').required().range({ min: 0 }),
      timezone: string('The time zone of its start.').custom('timezone'),
    }),
  ).default([]),
}

export const comparison = {
  threshold: number('The value to compare with.').required().updatable(),
  comparison_operator: string('How to compare with the threshold.')
    .oneOf(...OPERATORS)
    .updatable(),
}

export const evaluationPeriods = integer('How many periods in a row must cross the threshold.').updatable()

export const filters = listOf(
  'Conditions that all have to hold.',
  record('A condition.', {
    field: string('The field to test.'),
    op: string('How to compare.').oneOf(...OPERATORS),
    type: string('The type of the value.').default('string').oneOf('integer', 'float', 'string', 'boolean', 'datetime'),
    value: string('The value to compare with.'),
  }),
).updatable()
