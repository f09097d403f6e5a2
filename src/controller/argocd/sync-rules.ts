import type { Application, Member } from './application.ts'

function isApplied({ result }: Member): boolean {
  return result?.status === 'Synced'
}

/** Whether a sync that has not succeeded has still to change the object. */
export function isPending({ sync, isOtherCommit }: Application, member: Member): boolean {
  if (sync === 'none' || !member.isInScope || member.requiresPruning || isApplied(member)) return false
  // A comparison with another commit does not say what this one changes.
  return member.isOutOfSync || (sync === 'running' && isOtherCommit)
}

/** Whether the last sync, of whatever kind, has not applied the object, and it may not belong with the stack's spec. */
export function isBehind({ isOtherCommit }: Application, stack: Member, member: Member): boolean {
  if (isApplied(member)) return false
  // After a revert, the source is as Git has it, and the spec is still that of the reverted commit.
  const isReverted = isOtherCommit && stack.isOutOfSync && member.wave > stack.wave
  return member.isUnknown || isReverted || (member.isOutOfSync && !member.requiresPruning)
}

/** Whether the running sync changes a source only after it has seen the stack Healthy. */
export function comesInLaterWave(application: Application, stack: Member, source: Member): boolean {
  return application.sync === 'running' && source.wave > stack.wave && isPending(application, source)
}

/**
 * Whether a stack can wait for the object, which is the stack itself or a source, without holding up the sync. That is so
 * until Argo CD has applied the stack, since only then does it look at the stack's health.
 */
export function comesWithStack(application: Application, stack: Member, member: Member): boolean {
  if (application.sync === 'none' || isApplied(stack) || member.wave > stack.wave) return false
  // With ApplyOutOfSyncOnly, a sync passes over an unchanged stack and leaves no result.
  if (application.lastWave > stack.wave) return false
  // What the sync did apply may have been changed again, or reverted, by a newer commit.
  const isOutdated = application.isOtherCommit && member.isOutOfSync && !member.requiresPruning
  return isOutdated || isPending(application, member)
}

/** Whether the running sync has applied the stack, and has not seen it Healthy or Degraded since. */
export function awaitsHealth({ sync, message }: Application, stack: Member): boolean {
  const isWaiting = sync === 'running' && message.startsWith('waiting for ')
  return isWaiting && isApplied(stack) && stack.result?.hookPhase === 'Running'
}

/** Whether this try of the running sync will not look at the stack's health again. */
export function hasPassed({ isBetweenTries, lastWave }: Application, stack: Member): boolean {
  return !isBetweenTries && (stack.result?.hookPhase === 'Succeeded' || lastWave > stack.wave)
}

/** Whether the running sync cannot go on until a stack that is being deleted is gone, and Git has more to apply. */
export function holdsUpCommit(application: Application, stack: Member): boolean {
  const { sync, message, isOtherCommit, members } = application
  const awaitsPrune =
    sync === 'running' && message.startsWith('waiting for deletion of ') && stack.result?.status === 'Pruned'
  // An object that is being deleted is always Progressing.
  if (!awaitsPrune && !awaitsHealth(application, stack)) return false
  const isHeldUp = (member: Member): boolean =>
    member !== stack && member.isOutOfSync && (!member.result || (isOtherCommit && !member.requiresPruning))
  return !stack.requiresPruning || members.values().some(isHeldUp)
}
