import type { ResourceContext } from '../../engine/resource/resource-type.ts'

const DELAYS = [250, 500, 1000, 2000]

/** Nova, Cinder and Manila show that something has failed a moment before they record why. Some failures get no reason. */
export async function awaitReason<T>(
  { clock, signal }: Pick<ResourceContext<unknown>, 'clock' | 'signal'>,
  ask: () => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const delay of DELAYS) {
    const reason = await ask()
    if (reason !== undefined) return reason
    await clock.sleep(delay, signal)
  }
  return ask()
}
