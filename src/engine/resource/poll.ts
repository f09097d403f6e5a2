import type { ResourceContext } from './context.ts'

const FIRST_DELAY = 100
const LONGEST_DELAY = 3000
/** A service that is slow to answer is busy, and each question takes time from the work that is awaited. */
const DELAY_PER_ANSWER_TIME = 5
/** A cheap question is repeated this often, until that is less than a hundredth of the time waited. */
const CHEAP_DELAY = 400
const CHEAP_SHARE_OF_WAIT = 0.01

interface PollOptions {
  /** The probe is one small request for all who wait, so it is not slowed down as far. */
  readonly cheap?: boolean
  /** The work may take no longer than its request did, so the first pause is no longer either. */
  readonly brief?: boolean
}

/**
 * Asks until `probe` gives something, fast at first. Only the operation's time-out or a cancel ends the wait. For work
 * that cannot be done yet, `requestMillis` is how long the request for it took, and the wait begins with a pause.
 */
export async function poll<T>(
  context: Pick<ResourceContext<unknown>, 'clock' | 'signal' | 'waitingFor'>,
  what: string,
  probe: () => Promise<T | undefined | false>,
  requestMillis?: number,
  { cheap = false, brief = false }: PollOptions = {},
): Promise<T> {
  const { clock } = context
  const began = clock.now()
  let delay = FIRST_DELAY
  const pause = async (leastMillis: number): Promise<void> => {
    if (cheap) delay = Math.min(delay, Math.max(CHEAP_DELAY, (clock.now() - began) * CHEAP_SHARE_OF_WAIT))
    delay = Math.min(Math.max(delay, leastMillis), LONGEST_DELAY)
    // Waking on a shared grid lets the reads of many waiters go out as one list call.
    const grid = FIRST_DELAY * 2 ** Math.floor(Math.log2(delay / FIRST_DELAY))
    await clock.sleep(grid - (clock.now() % grid), context.signal)
    delay *= 1.5
  }
  context.waitingFor(what)
  if (requestMillis !== undefined) await pause(requestMillis * (brief ? 1 : DELAY_PER_ANSWER_TIME))
  for (;;) {
    const asked = clock.now()
    const result = await probe()
    if (result !== undefined && result !== false) return result
    await pause((clock.now() - asked) * DELAY_PER_ANSWER_TIME)
  }
}
