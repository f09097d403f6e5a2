import type { Answer, Readiness } from '../../engine/model/stack-status.ts'
import { type HeatStack, requestValue, statusOf } from '../../api/heat-stack.ts'
import { requestAnnotation } from '../../api/names.ts'
import { segmentName } from '../../store/segment.ts'
import { clip } from '../../api/clip.ts'

export function stateLost({ metadata }: HeatStack, stackId: string): Readiness {
  const message =
    `The state of stack ${stackId}, Secret ${segmentName(metadata, 0).name}, is gone, so nothing is created or ` +
    `deleted. Restore it from a backup. Or annotate it ${requestAnnotation('claim')}=${metadata.uid} to take its objects ` +
    `back from the cloud without its generated values, or ${requestAnnotation('start-over')}=${metadata.uid} to leave them and build anew.`
  return { kind: 'stalled', reason: 'StateLost', message }
}

export function stateRestored({ metadata }: HeatStack, movedTo?: string): Readiness {
  if (movedTo !== undefined) {
    const message =
      `The stack is moving to ${movedTo}. Here it is read-only, and deleting this HeatStack leaves its resources ` +
      'alone. To finish, run the same kubectl heat move again.'
    return { kind: 'stalled', reason: 'StateRestored', message }
  }
  const message =
    'The state is a restored copy, and the original may still be running elsewhere. It is read-only, and deleting ' +
    `this HeatStack leaves its resources alone. To take charge, annotate it ${requestAnnotation('claim')}=${metadata.uid}`
  return { kind: 'stalled', reason: 'StateRestored', message }
}

const USED = 'This value has been used. To use it once more, remove the annotation and set it again.'

/**
 * An annotation that names the HeatStack's uid. It stays on the object, or in Git, and works once, so that it does not
 * also apply to a later restore or loss of the state.
 */
export class UidRequest {
  readonly #name: 'claim' | 'start-over'
  #used: boolean

  constructor(name: 'claim' | 'start-over', object: HeatStack) {
    this.#name = name
    // The answer in the status is what remembers the use across a restart.
    this.#used = this.#isSet(object) && statusOf(object).requests?.[name]?.value === object.metadata.uid
  }

  notice(object: HeatStack): void {
    this.#used &&= this.#isSet(object)
  }

  isOpen(object: HeatStack): boolean {
    return this.#isSet(object) && !this.#used
  }

  /** The engine has it, and answers it. */
  markUsed(object: HeatStack): void {
    this.#used = this.#isSet(object)
  }

  /** For a stack that no engine is running. */
  answer(object: HeatStack): Answer | undefined {
    const given = requestValue(object, this.#name)
    if (!given || this.isOpen(object)) return undefined
    const value = clip(given, 256)
    if (this.#used) return { value, result: 'Accepted', message: USED }
    return { value, result: 'Refused', message: `The value must be this HeatStack's uid, ${object.metadata.uid}.` }
  }

  #isSet(object: HeatStack): boolean {
    return requestValue(object, this.#name) === object.metadata.uid
  }
}
