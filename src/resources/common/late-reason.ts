import type { ResourceContext } from '../../engine/resource/context.ts'

const DELAYS = [250, 500, 1000, 2000]
/** A busy Nova has been seen to take over 20 seconds. */
const LONGER_DELAYS = [...DELAYS, 4000, 8000, 15_000, 30_000]

/**
 * Nova, Cinder and Manila show that something has failed a moment before they record why. Some failures get no reason,
 * so the wait is short unless one is expected.
 */
export async function awaitReason<T>(
  { clock, signal }: Pick<ResourceContext<unknown>, 'clock' | 'signal'>,
  ask: () => Promise<T | undefined>,
  isExpected = false,
): Promise<T | undefined> {
  for (const delay of isExpected ? LONGER_DELAYS : DELAYS) {
    const reason = await ask()
    if (reason !== undefined) return reason
    await clock.sleep(delay, signal)
  }
  return ask()
}
