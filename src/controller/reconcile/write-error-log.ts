import type { Logger } from 'pino'
import { Fenced, type StateStore } from '../../engine/model/state-store.ts'

/** The status also says that a write fails, but the status cannot be written either while the API server is down. */
export function logWriteErrors(store: StateStore, log: Logger): StateStore {
  let last: string | undefined
  const logged = async (write: Promise<void>): Promise<void> => {
    try {
      await write
      last = undefined
    } catch (error) {
      if (error instanceof Error && !(error instanceof Fenced) && error.message !== last) {
        last = error.message
        log.warn(`The stack's state cannot be written: ${last}`)
      }
      throw error
    }
  }
  return {
    // What does not fit in the reserve is left out, and nothing waits for it.
    write: (changes, options) => (options?.useReserve ? store.write(changes, options) : logged(store.write(changes))),
    fence: () => logged(store.fence()),
  }
}
