import type { OpenStackError } from './error.ts'
import { backoff } from '../../runtime/backoff.ts'

export interface RetryLimits {
  /** In all, for failures that pass: a refused connection, a gateway's error. */
  readonly attempts: number
  readonly firstDelayMillis: number
  readonly longestDelayMillis: number
  /** How long one request may wait in all because the service asked it to. */
  readonly throttleMillis: number
}

export interface Progress {
  readonly repeatable: boolean
  /** Failed attempts so far, this one included. */
  readonly failures: number
  readonly waitedMillis: number
}

/**
 * Swift and Ceph's gateway answer 498, and old rate limiters 413 with a Retry-After. Cinder's quota errors are 413 too,
 * with a Retry-After of 0.
 */
export function isThrottled({ facts }: OpenStackError): boolean {
  return facts.status === 429 || facts.status === 498 || (facts.status === 413 && Boolean(facts.retryAfterMillis))
}

function attemptsFor({ kind, facts }: OpenStackError, limits: RetryLimits): number {
  if (kind === 'connection' || [408, 502, 503, 504].includes(facts.status ?? 0)) return limits.attempts
  // These are slow to fail, or likely to fail the same way again.
  if (kind === 'timeout') return Math.min(2, limits.attempts)
  return facts.status === 500 ? Math.min(4, limits.attempts) : 1
}

/** How long to wait before the next attempt, or undefined if there is to be none. `jitter` is from 0 to 1. */
export function retryDelay(
  error: OpenStackError,
  progress: Progress,
  limits: RetryLimits,
  jitter: number,
): number | undefined {
  if (error.facts.uncertain && !progress.repeatable) return undefined
  if (!isThrottled(error) && progress.failures >= attemptsFor(error, limits)) return undefined
  const half = backoff(progress.failures, limits.firstDelayMillis, limits.longestDelayMillis) / 2
  // The jitter is added here, after Retry-After, so that it also spreads requests that were told the same time.
  const delay = Math.max(error.facts.retryAfterMillis ?? 0, half) + half * jitter
  return progress.waitedMillis + delay <= limits.throttleMillis ? delay : undefined
}
