import { float as parseFloatText, toInt } from '../../value/python.ts'
import {
  compareNumbers,
  divisor,
  floatModulo,
  floorDivide,
  modularPower,
  modulo,
  type Numeric,
  power,
  round,
  toFloat,
} from '../types/arithmetic.ts'
import { type Datum, isTrue, typeName } from '../types/datum.ts'
import { applyOperator } from '../calls/dispatch.ts'
import { fail } from '../types/error.ts'
import { checkBytes } from '../types/budget.ts'
import type { YaqlScope, Overload } from '../calls/scope.ts'
import {
  anything,
  func,
  index,
  integer,
  nullable,
  number,
  ofType,
  operator,
  optional,
  ordering,
  rest,
  typeTest,
} from '../calls/signature.ts'

function arithmetic(
  symbol: string,
  exact: (a: bigint, b: bigint) => bigint,
  float: (a: number, b: number) => number,
): Overload {
  return operator(symbol, number, number, (a, b) =>
    typeof a === 'bigint' && typeof b === 'bigint' ? exact(a, b) : float(toFloat(a), toFloat(b)),
  )
}

function bitwise(name: string, combine: (a: bigint, b: bigint) => bigint): Overload {
  const bits = ofType(
    (datum) => typeof datum === 'bigint' || typeof datum === 'boolean',
    (value) => value,
  )
  return func(name, { left: bits, right: bits }, ({ left, right }) => {
    const result = combine(BigInt(left), BigInt(right))
    return typeof left === 'boolean' && typeof right === 'boolean' ? result === 1n : result
  })
}

function shift(name: string, move: (value: bigint, bits: bigint) => bigint): Overload {
  return func(name, { value: integer, bitsNumber: integer }, ({ value, bitsNumber }) =>
    bitsNumber < 0n ? fail('cannot shift by a negative count') : value && move(value, bitsNumber),
  )
}

function toInteger(value: Datum): bigint {
  if (typeof value === 'object') return value === null ? 0n : fail(`cannot make an integer from ${typeName(value)}`)
  return toInt(value) ?? fail(`this ${typeName(value)} cannot be read as an integer`)
}

function toReal(value: Datum): number {
  if (typeof value === 'object') return value === null ? 0 : fail(`cannot make a float from ${typeName(value)}`)
  if (typeof value !== 'string') return typeof value === 'boolean' ? Number(value) : toFloat(value)
  return parseFloatText(value) ?? fail('this string cannot be read as a float')
}

function whole(value: Numeric): bigint {
  return typeof value === 'bigint' ? value : fail('expected an integer, not a float')
}

export function larger(a: Datum, b: Datum, scope: YaqlScope): Datum {
  return isTrue(applyOperator('>', b, a, scope)) ? b : a
}

export function smaller(a: Datum, b: Datum, scope: YaqlScope): Datum {
  return isTrue(applyOperator('>', b, a, scope)) ? a : b
}

/** Stands for a function whose answer differs from one evaluation to the next. */
export function unrepeatable(name: string, advice: string): Overload {
  return func(name, { args: rest(anything) }, () =>
    fail(`${name}() is refused: it would change the stack at every reconcile; ${advice}`),
  )
}

export const MATH: Overload[] = [
  arithmetic(
    '+',
    (a, b) => a + b,
    (a, b) => a + b,
  ),
  arithmetic(
    '-',
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  arithmetic(
    '*',
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  arithmetic('/', floorDivide, (a, b) => a / divisor(b)),
  arithmetic('mod', modulo, floatModulo),
  ...ordering(number, number, compareNumbers),
  func('#unary_operator_+', { op: number }, ({ op }) => op),
  func('#unary_operator_-', { op: number }, ({ op }) => -op),
  func('abs', { op: number }, ({ op }) => (typeof op === 'number' ? Math.abs(op) : op < 0n ? -op : op)),
  func('sign', { num: number }, ({ num }) => BigInt(compareNumbers(num, 0) || 0)),
  func('int', { value: anything }, ({ value }) => toInteger(value)),
  func('float', { value: anything }, ({ value }) => toReal(value)),
  func('hex', { num: number }, ({ num }) => whole(num).toString(16).replace(/^-?/, '$&0x')),
  func('round', { number, ndigits: optional(index, 0) }, (v) => round(v.number, v.ndigits)),
  func('pow', { a: number, b: number, c: nullable(number) }, ({ a, b, c }) =>
    c === undefined ? power(a, b) : modularPower(whole(a), whole(b), whole(c)),
  ),
  func('max', { a: anything, b: anything }, ({ a, b }, scope) => larger(a, b, scope)),
  func('min', { a: anything, b: anything }, ({ a, b }, scope) => smaller(a, b, scope)),
  bitwise('bitwiseAnd', (a, b) => a & b),
  bitwise('bitwiseOr', (a, b) => a | b),
  bitwise('bitwiseXor', (a, b) => a ^ b),
  func('bitwiseNot', { arg: integer }, ({ arg }) => ~arg),
  shift('shiftBitsRight', (value, bits) => value >> bits),
  shift('shiftBitsLeft', (value, bits) => {
    checkBytes(Number(bits) / 8)
    return value << bits
  }),
  typeTest('isInteger', (value) => typeof value === 'bigint'),
  typeTest('isNumber', (value) => typeof value === 'bigint' || typeof value === 'number'),
  unrepeatable('random', 'use OS::Heat::RandomString or a parameter'),
]
