import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { entries, items } from '../../engine/resource/coerce.ts'
import { boolean, integer, list, listOf, map, type Properties, record, string } from '../../engine/resource/schema.ts'
import { str } from '../../hot/value/python.ts'
import { mask, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'

const policies = {
  retry: map('How it is repeated after an error, as `count` and `delay`.'),
  wait_before: integer('Seconds to wait before it starts.'),
  wait_after: integer('Seconds to wait after it has ended.'),
  pause_before: boolean('Whether the execution pauses before it.'),
  timeout: integer('Seconds after which it fails.'),
  concurrency: integer('How many of its items run at once.'),
}

export const POLICIES: readonly string[] = Object.keys(policies)

const taskDefaults = {
  on_success: list('The tasks that follow if it succeeds.'),
  on_error: list('The tasks that follow if it fails.'),
  on_complete: list('The tasks that follow in either case.'),
  requires: list('In a reverse workflow, the tasks that come before it.'),
  ...policies,
}

const task = {
  name: string('Its name.').required(),
  description: string('What it does.'),
  action: string('The action that it runs.'),
  workflow: string('The workflow that it runs, in place of an action.').custom('mistral.workflow'),
  input: map('The input of its action or workflow.'),
  publish: map('Variables for later tasks.'),
  with_items: string('Runs it once for each item, as in `vm in <% $.vms %>`.'),
  keep_result: boolean('Whether its result is stored.'),
  target: string('The executor that runs its action.'),
  join: string('How many earlier branches it waits for: `all`, `one` or a number.'),
  policies: map('An old place for `retry`, `timeout` and their like.').hidden(),
  ...taskDefaults,
}

export const workflowProperties = {
  name: string('Defaults to a name made from the stack and the resource.'),
  type: string('Whether each task names those that follow it, or those that it requires.')
    .required()
    .oneOf('direct', 'reverse')
    .updatable(),
  description: string('What it does.').updatable(),
  tags: list('Its tags.').updatable(),
  input: map('Its inputs, with the values that they have when a signal gives none.').updatable(),
  output: map('Its output, which may have expressions.').updatable(),
  params: map('The parameters of an execution that a signal starts. A reverse workflow needs `task_name`.').updatable(),
  use_request_body_as_input: boolean(
    "Whether a signal's body is the input itself, and not a map of `input` and `params`.",
  ).updatable(),
  task_defaults: record('Settings for every task that does not have its own.', taskDefaults).updatable(),
  tasks: listOf('Its tasks.', record('A task.', task)).required().length({ min: 1 }).updatable(),
}

export type WorkflowProperties = Properties<typeof workflowProperties>

function tasksIn(terms: TermDict): [label: string, task: TermDict][] {
  const tasks = (items(terms.get('tasks') ?? null) ?? []).flatMap((each) => entries(each) ?? [])
  return tasks.map((each) => [`The task "${str(mask(each.get('name') ?? null))}"`, each])
}

function policiesOf(given: TermDict): string[] {
  return [...(entries(given.get('policies') ?? null)?.keys() ?? [])]
}

function taskProblems(label: string, given: TermDict, type: string | undefined): PropertyProblem[] {
  const may = (key: string): boolean => isGiven(given.get(key))
  const has = (key: string): boolean => may(key) && given.get(key) !== UNKNOWN
  const problem = (condition: boolean, message: string): PropertyProblem[] =>
    problemIf(condition, 'tasks', `${label} ${message}.`)
  return [
    ...problem(has('action') && has('workflow'), 'cannot have both "action" and "workflow"'),
    ...problem(!may('action') && !may('workflow'), 'needs either "action" or "workflow"'),
    ...problem(has('requires') && type === 'direct', 'has "requires", which is only for a reverse workflow'),
    ...problem(has('concurrency') && !may('with_items'), 'has "concurrency", which needs "with_items"'),
    ...policiesOf(given).flatMap((key) => problem(has(key), `has "${key}" both by itself and in "policies"`)),
  ]
}

export function workflowProblems({ type, params }: WorkflowProperties, terms: TermDict): PropertyProblem[] {
  const lacksTask = type === 'reverse' && (params ? !params.get('task_name') : !terms.has('params'))
  return [
    ...problemIf(lacksTask, 'params', 'A reverse workflow needs "task_name" in "params".'),
    ...tasksIn(terms).flatMap(([label, given]) => taskProblems(label, given, type)),
  ]
}

export function workflowWarnings(terms: TermDict): PropertyProblem[] {
  return tasksIn(terms).flatMap(([label, given]) =>
    policiesOf(given).flatMap((key) =>
      problemIf(!POLICIES.includes(key), 'tasks', `${label} has "${key}" in "policies", where it has no effect.`),
    ),
  )
}
