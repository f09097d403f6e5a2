import { revealInvisible } from '../value/invisible.ts'

/** Where something is written. Lines and columns count from 1. */
export interface Place {
  readonly file: string
  readonly line: number
  readonly column: number
  /** The path within the file, such as `resources.db.properties`. */
  readonly path: string
}

export interface Problem {
  readonly message: string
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
