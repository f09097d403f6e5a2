import { InvalidArgumentError } from 'commander'
import { z } from 'zod'
import { ManagedElsewhere } from '../../../client/change/managed-edit.ts'
import { NeedsCredentials } from '../../../client/change/submit.ts'
import { UserError } from '../../../client/user-error.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { hasCode } from '../../../kube/client.ts'
import { toWire } from '../../../kube/json.ts'
import { namespaceName, objectName } from '../../options/options.ts'
import { NotFound, type Session } from './session.ts'

/** One thing that a page can ask for. */
export interface Task<Input, Output> {
  readonly input: z.ZodType<Input>
  run(session: Session, input: Input): Output | Promise<Output>
}

export interface Answer {
  readonly status: number
  readonly json: string
}

export function task<Input, Output>(
  input: z.ZodType<Input>,
  run: (session: Session, input: Input) => Output | Promise<Output>,
): Task<Input, Output> {
  return { input, run }
}

/** A text that is checked as the plugin checks a flag's value. */
export function checkedBy(parse: (value: string) => string): z.ZodType<string> {
  return z.string().transform((value, context) => {
    try {
      return parse(value)
    } catch (error) {
      if (!(error instanceof InvalidArgumentError)) throw error
      context.addIssue({ code: 'custom', message: error.message })
      return z.NEVER
    }
  })
}

export const stackName = z.object({ namespace: checkedBy(namespaceName), name: checkedBy(objectName) })

export function failure(status: number, message: string): Answer {
  return { status, json: JSON.stringify({ message }) }
}

function failureOf({ cluster }: Session, error: unknown): Answer {
  if (error instanceof NotFound) return failure(404, error.message)
  if (error instanceof ManagedElsewhere) return failure(409, error.advice)
  if (error instanceof NeedsCredentials) return failure(400, 'the template uses the cloud, so it needs credentials')
  if (error instanceof UserError || error instanceof TemplateError) return failure(400, error.message)
  const explained = cluster.toUserError(error)
  if (explained instanceof UserError) return failure(hasCode(error, 401, 403) ? 403 : 502, explained.message)
  console.error(error)
  return failure(500, `${String(error)}. The terminal that runs the dashboard has the details.`)
}

export async function answerOf(session: Session, work: Task<unknown, unknown>, input: unknown): Promise<Answer> {
  const { data, error } = work.input.safeParse(input)
  if (error) return failure(400, error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('\n'))
  try {
    return { status: 200, json: toWire(await work.run(session, data)) }
  } catch (thrown) {
    return failureOf(session, thrown)
  }
}
