import type { ServiceDescriptor } from '../cloud/service-descriptor.ts'
import { cronTrigger } from './cron-trigger.ts'
import { externalResource } from './external-resource.ts'
import { workflow } from './workflow.ts'

/** Workflows. */
export const mistralService: ServiceDescriptor = {
  endpoint: {
    name: 'workflow',
    title: 'Mistral',
    types: ['workflowv2', 'workflow'],
    version: 'v2',
    usually: { singular: undefined },
    notFound: { formats: ['wsme'] },
  },
  types: [workflow, cronTrigger, externalResource],
  lookups: {
    'mistral.workflow': {
      noun: 'workflow',
      service: 'workflow',
      collection: 'workflows',
      types: ['OS::Mistral::Workflow'],
      // Without `eq:`, a name such as `in:a` would be read as an operator. Heat knows only the default namespace.
      filter: (name) => ({ name: `eq:${name}`, namespace: 'eq:' }),
      preferOwn: true,
    },
  },
}
