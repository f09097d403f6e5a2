import { workerData } from 'piscina'
import type { Flags } from '../config/flags.ts'
import { WorkerContext } from '../reading/context.ts'
import { Outdated } from '../reading/opened-stack.ts'
import { toRefusal } from './refusals.ts'
import { type Outcome, type TaskName, Tasks } from './tasks.ts'

const tasks = new Tasks(new WorkerContext(workerData as Flags))

export default async function run({
  name,
  request,
}: {
  readonly name: TaskName
  readonly request: never
}): Promise<Outcome> {
  try {
    return { kind: 'done', value: await tasks[name](request) }
  } catch (error) {
    if (error instanceof Outdated) return { kind: 'outdated', message: error.message }
    const refusal = toRefusal(error)
    if (!refusal) throw error
    return { kind: 'refused', status: refusal.status, type: refusal.type, message: refusal.message }
  }
}
