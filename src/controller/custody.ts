import type { Answer, Situation } from '../engine/view.ts'
import { type HeatStack, requestValue, statusOf } from './api/heat-stack.ts'
import { requestAnnotation } from './api/names.ts'
import { shardName } from './state/shard.ts'
import { clip } from './status/clip.ts'

export function stateLost({ metadata }: HeatStack, stackId: string): Situation {
  const message =
    `The state of stack ${stackId}, Secret ${shardName(metadata, 0).name}, is gone, so nothing is created or ` +
    'deleted. Restore it from a backup; or delete this HeatStack, which leaves its resources in the cloud, and ' +
    'apply it again with spec.adopt.'
  return { kind: 'holding', reason: 'StateLost', message }
}

export function stateRestored({ metadata }: HeatStack): Situation {
  const message =
    'The state is a restored copy, and the original may still be running elsewhere. It is read-only, and deleting ' +
    `this HeatStack leaves its resources alone. To take charge, annotate it ${requestAnnotation('claim')}=${metadata.uid}`
  return { kind: 'holding', reason: 'StateRestored', message }
}

function isClaimed(object: HeatStack): boolean {
  return requestValue(object, 'claim') === object.metadata.uid
}

const USED = 'This claim has been used. To take charge of another copy, remove the annotation and set it again.'

/** The annotation stays on the object, or in Git. It works once, so that it does not also claim a later restore. */
export class Claim {
  #used: boolean

  constructor(object: HeatStack) {
    this.#used = isClaimed(object) && statusOf(object).requests?.['claim']?.result === 'Accepted'
  }

  notice(object: HeatStack): void {
    this.#used &&= isClaimed(object)
  }

  isOpen(object: HeatStack): boolean {
    return isClaimed(object) && !this.#used
  }

  /** `Accepted` in the status is what remembers the use across a restart. */
  answer(object: HeatStack, state: 'own' | 'copy' | 'lost' | 'unreadable' | undefined): Answer | undefined {
    this.#used = isClaimed(object) && (this.#used || state === 'own')
    const given = requestValue(object, 'claim')
    if (!given) return undefined
    const value = clip(given, 256)
    if (this.#used) {
      return {
        value,
        result: 'Accepted',
        message: state === 'own' ? 'This HeatStack is in charge of its state.' : USED,
      }
    }
    if (isClaimed(object)) return undefined
    if (state !== 'copy') return { value, result: 'Ignored', message: 'The state is not a restored copy.' }
    return { value, result: 'Refused', message: `The value must be this HeatStack's uid, ${object.metadata.uid}.` }
  }
}
