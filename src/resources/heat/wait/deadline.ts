import type { ResourceContext } from '../../../engine/resource/context.ts'

type Timed = Pick<ResourceContext<unknown>, 'data' | 'clock' | 'save' | 'signal'>

/** The causes of an interruption after which the same operation goes on, and so does its clock. */
const RESUMED = new Set(['stopped', 'fenced', 'superseded'])

/** Runs a wait against a deadline that survives restarts. `purpose` tells it from an earlier wait that was cut short. */
export async function withDeadline(
  context: Timed,
  { purpose, millis }: { readonly purpose: string; readonly millis: number },
  wait: (left: () => number) => Promise<void>,
): Promise<void> {
  const { clock, signal } = context
  if (context.data.get('purpose') !== purpose) await context.save({ purpose, deadline: clock.now() + millis })
  const deadline = Number(context.data.get('deadline'))
  const forget = (): Promise<void> => context.save({ purpose: undefined, deadline: undefined })
  try {
    await wait(() => deadline - clock.now())
  } catch (error) {
    if (!(signal.reason instanceof Error && RESUMED.has(signal.reason.message))) await forget()
    throw error
  }
  await forget()
}
