import { charge } from '../../core/budget.ts'
import { fail } from './error.ts'
import { checkBytes } from './budget.ts'
import { bitLength } from './size.ts'

export type Numeric = bigint | number

export function toFloat(value: Numeric): number {
  const float = Number(value)
  return typeof value === 'bigint' && !Number.isFinite(float) ? fail('the integer is too large for a float') : float
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  return a < b ? -1 : a > b ? 1 : a >= b ? 0 : Number.NaN
}

export function isNegative(value: Numeric): boolean {
  return value < 0 || Object.is(value, -0)
}

export function divisor<T extends Numeric>(value: T): T {
  return value === 0 || value === 0n ? fail('division by zero') : value
}

/** Has the sign of the divisor. */
export function modulo(a: bigint, b: bigint): bigint {
  const remainder = a % divisor(b)
  return remainder !== 0n && remainder < 0n !== b < 0n ? remainder + b : remainder
}

export function floatModulo(a: number, b: number): number {
  const remainder = a % divisor(b)
  if (remainder === 0) return b < 0 ? -0 : 0
  return remainder < 0 === b < 0 ? remainder : remainder + b
}

export function floorDivide(a: bigint, b: bigint): bigint {
  return (a - modulo(a, b)) / b
}

/** A finite value times 10^digits, rounded exactly, with ties going to the even integer. */
export function scaled(value: Numeric, digits: number): bigint {
  let whole = value
  let denominator = 1n
  for (; typeof whole === 'number' && !Number.isInteger(whole); denominator *= 2n) whole *= 2
  charge(Math.abs(digits) / 4)
  const scale = 10n ** BigInt(Math.abs(digits))
  const numerator = digits < 0 ? BigInt(whole) : BigInt(whole) * scale
  if (digits < 0) denominator *= scale
  const floor = floorDivide(numerator, denominator)
  const twice = 2n * modulo(numerator, denominator)
  return twice > denominator || (twice === denominator && floor % 2n !== 0n) ? floor + 1n : floor
}

export function round(value: Numeric, digits: number): Numeric {
  if (typeof value === 'bigint') {
    if (digits >= 0) return value
    return -digits > bitLength(value) ? 0n : scaled(value, digits) * 10n ** BigInt(-digits)
  }
  if (!Number.isFinite(value) || digits > 330) return value
  const places = Math.max(digits, -330)
  const magnitude = Number(`${scaled(Math.abs(value), places)}e${-places}`)
  if (!Number.isFinite(magnitude)) fail('the rounded value is too large for a float')
  return isNegative(value) ? -magnitude : magnitude
}

export function power(base: Numeric, exponent: Numeric): Numeric {
  if (typeof base === 'bigint' && typeof exponent === 'bigint' && exponent >= 0n) {
    if (base >= -1n && base <= 1n) return base ** (exponent > 2n ? 2n - (exponent % 2n) : exponent)
    checkBytes(((bitLength(base) - 1) * Number(exponent)) / 8)
    return base ** exponent
  }
  const [x, y] = [toFloat(base), toFloat(exponent)]
  if (x === 1 || (x === -1 && Math.abs(y) === Infinity)) return 1
  const result = x ** y
  const overflows = Number.isFinite(x) && Number.isFinite(y) && !Number.isFinite(result)
  return overflows ? fail('the power is not a finite real number') : result
}

function inverse(value: bigint, modulus: bigint, cost: number): bigint {
  let [a, b, x, y] = [modulo(value, modulus), modulus, 1n, 0n]
  while (b !== 0n) {
    charge(cost)
    ;[a, b, x, y] = [b, a % b, y, x - (a / b) * y]
  }
  return a === 1n ? x : fail('the base has no inverse for this modulus')
}

export function modularPower(base: bigint, exponent: bigint, modulus: bigint): bigint {
  const cost = 1 + (bitLength(modulus) / 1000) ** 2
  const factor = exponent < 0n ? inverse(base, modulus < 0n ? -modulus : modulus, cost) : modulo(base, modulus)
  let result = 1n
  for (const bit of (exponent < 0n ? -exponent : exponent).toString(2)) {
    charge(cost)
    result = (result * result * (bit === '1' ? factor : 1n)) % modulus
  }
  return modulo(result, modulus)
}
