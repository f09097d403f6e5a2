// What marks a HeatStack as one that takes commands through heatstack-api.
import { GROUP, nameHash } from './names.ts'
import type { SpecInput } from './spec.ts'

/** On a namespace, the project that it serves. On a HeatStack, it says that the API may change it, and for which project. */
export const PROJECT_LABEL = `${GROUP}/project`
export const STACK_ID_LABEL = `${GROUP}/stack-id`
/** On the Secrets and ConfigMaps that the API makes. Its value says what they hold. */
export const CONTENT_LABEL = `${GROUP}/api`
export const NOTES_ANNOTATION = `${GROUP}/api`
/** On such a Secret, the name of the HeatStack that it was made for. */
export const FOR_ANNOTATION = `${GROUP}/made-for`

/** A person or a script gives each command, so nothing waits for approval, and nothing happens unasked. */
export const AS_IN_HEAT = {
  requireApproval: 'Never',
  deletionPolicy: 'Delete',
  replaceUnhealthy: 'NextUpdate',
  placeholderServers: 'AwaitSignal',
  drift: { mode: 'Disabled' },
} as const satisfies Partial<SpecInput>

/**
 * The name of a stack's HeatStack. Heat's names are unique in a project whatever their case, and the API server enforces
 * that through this one. A name that Kubernetes allows stays as it is.
 */
export function heatStackName(stackName: string): string {
  const lower = stackName.toLowerCase()
  const isPlain = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(lower)
  return isPlain
    ? lower
    : `${lower
        .replaceAll(/[^a-z0-9]+/g, '-')
        .slice(0, 46)
        .replace(/-$/, '')}.${nameHash(lower)}`
}
