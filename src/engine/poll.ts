import type { Context } from './resource-type.ts'

const FIRST_DELAY = 100
const LONGEST_DELAY = 3000

/** Asks until `probe` gives something, fast at first. Only the operation's time-out or a cancel ends the wait. */
export async function poll<T>(
  context: Pick<Context<unknown>, 'clock' | 'signal' | 'waitingFor'>,
  what: string,
  probe: () => Promise<T | undefined | false>,
): Promise<T> {
  context.waitingFor(what)
  for (let delay = FIRST_DELAY; ; delay = Math.min(delay * 1.5, LONGEST_DELAY)) {
    const result = await probe()
    if (result !== undefined && result !== false) return result
    // Waking on a shared grid lets the reads of many waiters go out as one list call.
    const grid = FIRST_DELAY * 2 ** Math.floor(Math.log2(delay / FIRST_DELAY))
    await context.clock.sleep(grid - (context.clock.now() % grid), context.signal)
  }
}
