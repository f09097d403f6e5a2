import { Failure } from './failure.ts'

/** More than one object fits a resource, and its type cannot tell which one the stack made. */
export class SeveralCandidates extends Failure {
  readonly ids: readonly string[]

  constructor(noun: string, ids: readonly string[]) {
    super('InUse', `More than one ${noun} could be this resource's: ${ids.join(', ')}.`, {
      hint: 'Name the right one in spec.adopt.',
    })
    this.ids = ids
  }
}
