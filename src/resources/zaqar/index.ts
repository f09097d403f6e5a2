import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { QUEUE_NAME } from './api.ts'
import { queueSink } from './event-sink.ts'
import { mistralTrigger } from './mistral-trigger.ts'
import { queue } from './queue.ts'
import { signedQueueUrl } from './signed-queue-url.ts'
import { subscription } from './subscription.ts'

/** Message queues. */
export const zaqarService: ServiceDescriptor = {
  endpoint: {
    name: 'messaging',
    title: 'Zaqar',
    types: ['messaging', 'message'],
    version: 'v2',
    // Zaqar requires this, and uses it only to hide a client's own messages from it.
    headers: { 'client-id': '5d1c6a0e-7b4f-4c39-9a52-e8f0b36d21c7' },
    usually: { singular: undefined },
    notFound: { formats: ['falcon'] },
  },
  types: [queue, signedQueueUrl, subscription, mistralTrigger],
  lookups: {
    'zaqar.queue': {
      noun: 'queue',
      service: 'messaging',
      collection: 'queues',
      types: ['OS::Zaqar::Queue'],
      madeOnUse: QUEUE_NAME,
    },
  },
  eventSinks: { 'zaqar-queue': queueSink },
}
