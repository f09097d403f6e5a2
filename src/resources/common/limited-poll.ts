import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'

/**
 * Whether `isDone` came true within the time. For work that a service accepts and passes on as a message, and whose
 * failure it does not report.
 */
export async function pollWithin(
  context: Pick<ResourceContext<unknown>, 'clock' | 'signal' | 'waitingFor'>,
  what: string,
  millis: number,
  isDone: () => Promise<boolean>,
): Promise<boolean> {
  const deadline = context.clock.now() + millis
  const outcome = await poll(context, what, async () => {
    if (await isDone()) return 'done'
    return context.clock.now() >= deadline && 'late'
  })
  return outcome === 'done'
}
