import { GROUP } from '../../api/names.ts'
import { UserError } from '../user-error.ts'
import type { LiveStack } from './cluster.ts'

/** Marks the HeatStack that is created in order to delete or forget an abandoned stack. */
export const PLACEHOLDER_ANNOTATION = `${GROUP}/placeholder`

export function isPlaceholder({ metadata, spec }: LiveStack): boolean {
  return metadata.annotations?.[PLACEHOLDER_ANNOTATION] === 'true' && spec.template.inline === ''
}

export function refusePlaceholder(stack: LiveStack): void {
  if (!isPlaceholder(stack)) return
  throw new UserError(
    `a command that deletes or forgets the abandoned stack ${stack.metadata.name} was interrupted. ` +
      'Run it again, or run `abandon` first to keep the stack.',
  )
}
