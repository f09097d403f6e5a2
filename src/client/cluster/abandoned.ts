import { ABANDONED_LABEL, movedWithIn, STACK_ANNOTATION } from '../../api/names.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { type ObjectName, pathOf, SECRETS } from '../../kube/objects.ts'

export interface AbandonedStack extends ObjectName {
  readonly created: string | undefined
  /** The stacks that it has moved resources from or to. */
  readonly movedWith: readonly string[]
}

/** The stacks that have state and no HeatStack, in one namespace or all. Undefined if the user may not list Secrets. */
export async function listAbandoned(client: KubeClient, namespace?: string): Promise<AbandonedStack[] | undefined> {
  try {
    const secrets = await client.select(pathOf(SECRETS, { namespace }), `${ABANDONED_LABEL}=true`)
    return secrets.flatMap(({ metadata }) => {
      const name = metadata.annotations?.[STACK_ANNOTATION]
      const { namespace: its, creationTimestamp: created, annotations } = metadata
      return name === undefined ? [] : [{ namespace: its, name, created, movedWith: movedWithIn(annotations) }]
    })
  } catch (error) {
    if (hasCode(error, 403)) return undefined
    throw error
  }
}
