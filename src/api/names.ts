import { createHash } from 'node:crypto'

export const GROUP = 'heatstack.dev'
export const VERSION = 'v1'
export const API_VERSION = `${GROUP}/${VERSION}`
export const KIND = 'HeatStack'
export const PLURAL = 'heatstacks'
export const CRD_NAME = `${PLURAL}.${GROUP}`
export const OPERATOR = 'heatstack-operator'

export const STACK_FINALIZER = `${GROUP}/stack`
export const STATE_FINALIZER = `${GROUP}/state`

/** Labels on the objects that the operator creates. Their value is `nameHash` of the stack's name. */
export const STATE_LABEL = `${GROUP}/state-of`
export const OUTPUTS_LABEL = `${GROUP}/outputs-of`
/** On the Secrets in which the plugin keeps a stack's hidden values. Its value is `nameHash` of the stack's name. */
export const HIDDEN_VALUES_LABEL = `${GROUP}/hidden-values-of`
/** On the first Secret of state that has no HeatStack. Its value is `true`. */
export const ABANDONED_LABEL = `${GROUP}/abandoned`
/** In the name of abandoned state, between the stack's name and a digest of its cloud, while that name is used in another. */
export const SET_ASIDE = '.cloud-'
/** The stack's name in full, which may be too long for a label. */
export const STACK_ANNOTATION = `${GROUP}/stack`

/** On the first Secret of a stack's state: the stacks that it has moved resources from or to, with commas between them. */
export const MOVED_WITH_ANNOTATION = `${GROUP}/moved-with`

export function movedWithIn(annotations: Readonly<Record<string, string>> | undefined): string[] {
  return annotations?.[MOVED_WITH_ANNOTATION]?.split(',') ?? []
}

/** On the first Secret of state that has moved: the namespaces in its older signal URLs, with commas between them. */
export const FORMER_NAMESPACES_ANNOTATION = `${GROUP}/former-namespaces`

export function requestAnnotation(request: string): string {
  return `${GROUP}/${request}`
}

export function nameHash(name: string): string {
  return createHash('sha256').update(name).digest('hex').slice(0, 16)
}

/** The start of an object's name, with room left for a prefix and a suffix. */
export function nameStem(name: string): string {
  return name.slice(0, 180).replace(/[.-]+$/, '')
}
