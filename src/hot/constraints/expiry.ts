import { parseTime } from './custom-constraints.ts'
import type { Lookup } from '../core/definition.ts'
import { TemplateError } from '../core/template-error.ts'
import { strip } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { MASK } from '../value/value.ts'

/**
 * The `expiration` constraint's other half. It is for new input only: a stack that was valid must still be resumed and
 * rolled back after the time has passed. Throws TemplateError.
 */
export function checkExpiries(expiries: readonly Lookup[], now: number): void {
  const past = expiries.filter(({ value }) => (parseTime(strip(value)) ?? Infinity) <= now)
  if (past.length === 0) return
  throw new TemplateError(
    past.map(({ value, secret, place }) => ({
      place,
      message: `${secret ? MASK : quote(value)} is not in the future`,
    })),
  )
}
