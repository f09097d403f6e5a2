import { expect } from 'vitest'
import { type Row, unique } from '../row.ts'
import { ref, resource } from '../shorthand.ts'

/** A workflow that gives its input `word` as the output of this name. */
export const echo = (output = 'word') =>
  resource('Mistral::Workflow', {
    type: 'direct',
    input: { word: 'none' },
    output: { [output]: '<% $.word %>' },
    tasks: [{ name: 'only', action: 'std.noop' }],
  })

const reverse = {
  type: 'reverse',
  params: { task_name: 'last' },
  tasks: [
    { name: 'first', action: 'std.echo', input: { output: 'yes' }, policies: { timeout: 30 } },
    { name: 'last', workflow: ref('inner'), input: { word: '1.0' }, requires: ['first'], keep_result: false },
  ],
}

export const rows: Row[] = [
  {
    type: 'OS::Mistral::Workflow',
    around: { inner: echo() },
    properties: {
      name: unique('flow'),
      type: 'direct',
      description: 'Says hello 👋',
      tags: ['a'],
      input: { names: ['you'] },
      output: { said: '<% $.said %>' },
      task_defaults: { retry: { count: 2, delay: 1 }, wait_before: 0 },
      tasks: [
        {
          name: 'greet',
          action: 'std.echo output=<% $.name %>',
          with_items: 'name in <% $.names %>',
          concurrency: 2,
          publish: { said: '<% task().result %>' },
          on_success: ['end'],
        },
        { name: 'end', action: 'std.noop', join: 1 },
      ],
    },
    update: { ...reverse, tags: ['b'], output: undefined, task_defaults: undefined },
    replace: { name: undefined },
    attributes: {
      data: { name: unique('flow'), input: { names: ['you'] } },
      alarm_url: expect.stringMatching(/^https:\/\/signals\.example\//),
      executions: [],
      show: { name: unique('flow'), tags: ['a'], input: 'names', definition: expect.stringContaining('with-items') },
    },
    updated: { show: { tags: ['b'], definition: expect.stringMatching(/type: reverse.*timeout: 30/s) } },
  },
  {
    type: 'OS::Mistral::CronTrigger',
    around: { flow: echo() },
    properties: {
      name: unique('cron'),
      workflow: { name: ref('flow'), input: { word: 'tick' } },
      pattern: '0 0 1 1 *',
      first_time: '2999-01-01 00:00',
      count: 3,
    },
    replace: { count: 4 },
    attributes: {
      next_execution_time: '2999-01-01 00:00:00',
      remaining_executions: 3,
      show: { name: unique('cron'), workflow_input: '{"word": "tick"}' },
    },
  },
  {
    type: 'OS::Mistral::ExternalResource',
    around: { create: echo('created'), update: echo('updated'), delete: echo('deleted') },
    properties: {
      actions: {
        CREATE: { workflow: ref('create') },
        UPDATE: { workflow: ref('update') },
        DELETE: { workflow: ref('delete') },
      },
      input: { word: 'one' },
    },
    update: { input: { word: 'two' } },
    replace: { description: 'Another' },
    attributes: { output: '{"created": "one"}' },
    updated: { output: '{"created": "one", "updated": "two"}' },
    without: { gone: 'Only its workflows know whether it exists' },
  },
]
