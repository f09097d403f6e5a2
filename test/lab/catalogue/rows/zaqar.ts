import { expect } from 'vitest'
import { type Row, unique } from '../row.ts'
import { ref, resource } from '../shorthand.ts'
import { echo } from './mistral.ts'

const queues = { queue: resource('Zaqar::Queue'), other: resource('Zaqar::Queue') }

export const rows: Row[] = [
  {
    type: 'OS::Zaqar::Queue',
    properties: { name: unique('jobs'), metadata: { 'team/a': 'web', dropped: [1], _default_message_ttl: 120 } },
    update: { metadata: { 'team/a': 'app' } },
    replace: { name: undefined },
    attributes: {
      href: expect.stringMatching(`/v2/queues/${unique('jobs')}$`),
      queue_id: unique('jobs'),
      show: { metadata: { 'team/a': 'web', dropped: [1], _default_message_ttl: 120 } },
    },
    updated: { show: { metadata: expect.not.objectContaining({ dropped: [1] }) } },
  },
  {
    type: 'OS::Zaqar::SignedQueueURL',
    around: queues,
    properties: { queue: ref('queue'), paths: ['messages', 'claims'], methods: ['POST', 'GET'], ttl: 600 },
    replace: { queue: ref('other') },
    attributes: (ids) => ({
      signature: expect.stringMatching(/^[\da-f]{64}$/),
      methods: ['GET', 'POST'],
      paths: [`/v2/queues/${ids.queue}/claims`, `/v2/queues/${ids.queue}/messages`],
      query_str: expect.stringContaining(`&queue_name=${ids.queue}`),
    }),
    without: { gone: 'Zaqar stores nothing of a signature', adoption: 'Zaqar stores nothing of a signature' },
  },
  {
    type: 'OS::Zaqar::Subscription',
    around: queues,
    properties: { queue_name: ref('queue'), subscriber: 'https://hooks.example/a', options: { dropped: 'x' } },
    update: { subscriber: 'mailto:ops@example.org', ttl: 7200, options: { subject: 'Hello' } },
    replace: { queue_name: ref('other') },
    attributes: (ids) => ({ show: { queue_name: ids.queue, ttl: 220_367_260_800, options: { dropped: 'x' } } }),
    updated: {
      show: { subscriber: 'mailto:ops@example.org', ttl: 7200, options: expect.not.objectContaining({ dropped: 'x' }) },
    },
  },
  {
    type: 'OS::Zaqar::MistralTrigger',
    around: { queue: queues.queue, flow: echo() },
    properties: { queue_name: ref('queue'), workflow_id: ref('flow'), input: { word: 'one' } },
    update: { input: { word: 'two' }, params: { env: { site: 'a' } } },
    replace: { ttl: 7200 },
    attributes: { show: { subscriber: expect.stringMatching(/^trust\+http.*\/v2\/executions$/) } },
    updated: { show: { options: { trust_id: expect.any(String), post_data: expect.stringContaining('"two"') } } },
  },
  {
    type: 'OS::Aodh::EventAlarm',
    title: 'posts to queues',
    around: queues,
    properties: { alarm_queues: [ref('queue')], ok_queues: [ref('other')], insufficient_data_queues: ['made.later'] },
    update: { ok_queues: undefined, ok_actions: ['zaqar://?queue_name=signed'] },
    attributes: (ids) => ({
      show: {
        alarm_actions: [expect.stringMatching(`^trust\\+zaqar:/*\\?queue_name=${ids.queue}$`)],
        ok_actions: [expect.stringContaining(`queue_name=${ids.other}`)],
        insufficient_data_actions: [expect.stringContaining('queue_name=made.later')],
      },
    }),
    updated: { show: { ok_actions: [expect.stringMatching(/^zaqar:/)] } },
  },
]
