import {
  AS_IN_HEAT,
  CONTENT_LABEL,
  FOR_ANNOTATION,
  NOTES_ANNOTATION,
  PROJECT_LABEL,
  STACK_ID_LABEL,
} from '../../../api/heat-api-stack.ts'
import type { Manifest } from '../../../client/spec/manifest.ts'
import type { SecretManifest } from '../../../client/spec/secret-manifest.ts'
import type { HeatStackSummary, StackAddress } from '../heat-client.ts'

const LONGEST_DESCRIPTION = 4096

/** A stack as Heat knows it. */
export interface StackInHeat extends StackAddress {
  readonly projectId: string
  readonly summary: HeatStackSummary
}

/** Marks an import's objects as heatstack-api's own, so that the stack's project can go on changing it through Heat's API. */
export function forHeatApi(
  secret: SecretManifest,
  { metadata, spec, ...kind }: Manifest,
  { id, name, projectId, summary }: StackInHeat,
): object[] {
  const notes = {
    owner: summary.stack_owner ?? '',
    description: summary.description?.slice(0, LONGEST_DESCRIPTION) ?? '',
    timeoutMinutes: summary.timeout_mins ?? undefined,
    adopted: true,
    command: { action: 'ADOPT', time: Date.now() },
  }
  // The API deletes an input once the stack has gone, or has been given another.
  const asInput = { labels: { [CONTENT_LABEL]: 'input' }, annotations: { [FOR_ANNOTATION]: metadata.name } }
  return [
    { ...secret, metadata: { ...secret.metadata, ...asInput } },
    {
      ...kind,
      metadata: {
        ...metadata,
        labels: { [PROJECT_LABEL]: projectId, [STACK_ID_LABEL]: id },
        annotations: { ...metadata.annotations, [NOTES_ANNOTATION]: JSON.stringify(notes) },
      },
      spec: {
        stackId: id,
        stackName: name,
        ...(summary.tags?.length && { tags: summary.tags }),
        ...AS_IN_HEAT,
        ...spec,
      },
    },
  ]
}
