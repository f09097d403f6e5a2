import { totalmem } from 'node:os'
import type { WorkerKind } from '../threads/messages.ts'

const MIB = 1024 * 1024

/**
 * Of the container's memory limit. In 1 GiB the largest stack that the default limits allow needs the heavy worker's
 * 512 MiB. The heavy and the isolated worker never run together, so a fifth is always left for the main thread, code
 * and buffers.
 */
const SHARES: Readonly<Record<WorkerKind, number>> = { light: 0.3, heavy: 0.5, isolated: 0.5 }
/** Room for the worker's own code and a few stacks. */
const LEAST_MIB = 96

/** The limit of a worker's heap. Node's `--max-old-space-size`, if it is given, overrides this for every thread. */
export function heapLimitMib(kind: WorkerKind): number {
  // Without a limit, `constrainedMemory` gives 0 or a number beyond the machine's memory.
  const bytes = Math.min(process.constrainedMemory() || Infinity, totalmem())
  return Math.max(Math.floor((bytes * SHARES[kind]) / MIB), LEAST_MIB)
}
