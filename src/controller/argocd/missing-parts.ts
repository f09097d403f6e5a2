import type { Application, Member, Source } from './application.ts'
import { comesInLaterWave, comesWithStack, isBehind, isPending } from './sync-rules.ts'

/** The stack, or one of its sources, as a member of the Application. */
export type Part = Source & { readonly member: Member }

export interface CommitFacts {
  readonly application: Application
  readonly stack: Part
  readonly sources: readonly Part[]
  /** The cluster has a whole input, and not the one that the engine had last. */
  readonly isNewInput: boolean
  /** The spec has changed since the engine was last given an input. */
  readonly isNewSpec: boolean
  /** The stack is known to have been without a part of the commit, and has not gone on since. */
  readonly isIncomplete: boolean
}

export interface MissingParts {
  /** The running sync applies them after it has seen the stack Healthy, or before that, or no running sync applies them. */
  readonly kind: 'later-wave' | 'with-stack' | 'left-out'
  readonly parts: readonly Part[]
}

/** What Argo CD has still to apply before the stack's input is that of one commit. */
export function missingParts(facts: CommitFacts): MissingParts | undefined {
  const { application, stack, sources } = facts
  const later = sources.filter(({ member }) => comesInLaterWave(application, stack.member, member))
  if (later.length > 0) return { kind: 'later-wave', parts: later }
  if (!facts.isNewInput) return undefined
  const all = [stack, ...sources]
  const coming = all.filter(({ member }) => comesWithStack(application, stack.member, member))
  if (application.sync === 'running' && coming.length > 0) return { kind: 'with-stack', parts: coming }
  const leftOut = all.filter((part) => {
    // A dry run or a sync of other objects takes the place of the failed sync in the Application.
    if (facts.isIncomplete && isBehind(application, stack.member, part.member)) return true
    if (application.sync !== 'failed') return false
    // A new spec that the sync has not applied is an edit by hand.
    if (part === stack) return coming.includes(part) && !facts.isNewSpec
    return coming.includes(part) || isPending(application, part.member)
  })
  return leftOut.length > 0 ? { kind: 'left-out', parts: leftOut } : undefined
}
