import type { InputNotReady } from '../engine/model/desired-state.ts'

/** A source cannot be used as it is. */
export class SourceError extends Error {
  override readonly name = 'SourceError'
  readonly notReady: InputNotReady
  /** No watch will tell when it is fixed, so it has to be tried again. */
  readonly poll: boolean

  constructor(notReady: InputNotReady, { poll = false } = {}) {
    super(notReady.message)
    this.notReady = notReady
    this.poll = poll
  }

  static notReady(field: string, problem: string, options?: { poll: boolean }): SourceError {
    return new SourceError({ reason: 'SourceNotReady', message: `${field}: ${problem}`, outlook: 'unknown' }, options)
  }

  static invalid(field: string, problem: string): SourceError {
    return new SourceError({ reason: 'Invalid', category: 'Template', message: `${field}: ${problem}` })
  }
}

export function listNames(names: Iterable<string>): string {
  const all = [...names]
  if (all.length === 0) return 'none'
  return all.slice(0, 10).join(', ') + (all.length > 10 ? ` and ${all.length - 10} more` : '')
}
