import { revealInvisible } from '../value/invisible.ts'

/** Where something is written. Lines and columns count from 1. */
export interface Place {
  readonly file: string
  readonly line: number
  readonly column: number
  /** The path within the file, such as `resources.db.properties`. */
  readonly path: string
}

/** What is wrong, for the few problems that programs tell apart. `type` is the type that a template stands in for. */
export type Fault =
  | { readonly kind: 'unknown-version' }
  | { readonly kind: 'immutable-parameter' | 'unknown-parameter' | 'unavailable-type'; readonly name: string }
  | { readonly kind: 'lacks-parameter' | 'lacks-output'; readonly name: string; readonly type: string }

export interface Problem {
  readonly message: string
  readonly fault?: Fault
  readonly place?: Place
}

export function describeProblem({ message, place }: Problem): string {
  const where = place ? `${place.file}:${place.line}:${place.column}${place.path ? ` ${place.path}` : ''}: ` : ''
  return where + revealInvisible(message)
}

/** Input that is wrong. Its messages never hold a secret value. */
export class TemplateError extends Error {
  readonly problems: readonly Problem[]
  constructor(problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'))
    this.name = 'TemplateError'
    this.problems = problems
  }

  static at(place: Place | undefined, message: string): TemplateError {
    return new TemplateError([{ place, message }])
  }
}
