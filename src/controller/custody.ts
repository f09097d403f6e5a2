import type { Answer, Situation } from '../engine/view.ts'
import { type HeatStack, requestValue } from './api/heat-stack.ts'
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

export function isClaimed(object: HeatStack): boolean {
  return requestValue(object, 'claim') === object.metadata.uid
}

export function claimAnswer(object: HeatStack, isCopy: boolean): Answer | undefined {
  const given = requestValue(object, 'claim')
  if (!given) return undefined
  const value = clip(given, 256)
  if (isClaimed(object)) return { value, result: 'Accepted', message: 'This HeatStack is in charge of its state.' }
  if (!isCopy) return { value, result: 'Ignored', message: 'The state is not a restored copy.' }
  return { value, result: 'Refused', message: `The value must be this HeatStack's uid, ${object.metadata.uid}.` }
}
