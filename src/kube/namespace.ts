import { hasCode, type KubeClient } from './client.ts'
import { EVENTS, pathOf } from './objects.ts'

/** The operator has no right to read namespaces, but one that is being deleted refuses even a dry run of a new object. */
export async function isTerminating(client: KubeClient, namespace: string): Promise<boolean> {
  const event = { metadata: { generateName: 'heatstack-' }, involvedObject: { namespace } }
  try {
    await client.create(pathOf(EVENTS, { namespace }), event, { query: { dryRun: 'All' } })
    return false
  } catch (error) {
    if (hasCode(error, 403)) return error.causes.includes('NamespaceTerminating')
    throw error
  }
}
