import { divisor, type Numeric, scaled, toFloat } from '../types/arithmetic.ts'
import { DateTime, MICROSECONDS, Timespan } from '../types/calendar.ts'
import { fail } from '../types/error.ts'
import {
  func,
  index,
  instanceOf,
  integer,
  method,
  nullable,
  number,
  operator,
  optional,
  ordering,
  string,
  typeTest,
} from '../calls/signature.ts'
import type { Overload } from '../calls/scope.ts'
import { parseIso, strftime, strptime } from '../types/time-format.ts'
import { unrepeatable } from './math.ts'

function wholeMicros(micros: Numeric): bigint {
  return Number.isFinite(Number(micros)) ? scaled(micros, 0) : fail('the time is out of range')
}

function times({ micros }: Timespan, factor: Numeric): Timespan {
  return new Timespan(typeof factor === 'bigint' ? micros * factor : wholeMicros(Number(micros) * factor))
}

function later({ instant, offset }: DateTime, micros: bigint): DateTime {
  return new DateTime(instant + micros, offset)
}

function fromTimestamp(seconds: number, offset: bigint): DateTime {
  const whole = Math.trunc(seconds)
  return new DateTime(wholeMicros(whole) * MICROSECONDS.seconds + wholeMicros((seconds - whole) * 1e6), offset)
}

const moment = instanceOf(DateTime)
const span = instanceOf(Timespan)
const offset = optional(span, new Timespan(0n))
const part = optional(index, 0)
const change = nullable(index)
const amount = optional(integer, 0n)

export const DATES: Overload[] = [
  func(
    'datetime',
    { year: index, month: index, day: index, hour: part, minute: part, second: part, microsecond: part, offset },
    (v) => DateTime.of(v, v.offset.micros),
  ),
  func('datetime', { timestamp: number, offset }, (v) => fromTimestamp(toFloat(v.timestamp), v.offset.micros)),
  func('datetime', { string, format: nullable(string) }, (v) =>
    v.format ? strptime(v.string, v.format) : parseIso(v.string),
  ),
  func<Record<string, bigint>>(
    'timespan',
    Object.fromEntries(Object.keys(MICROSECONDS).map((unit) => [unit, amount])),
    (v) =>
      new Timespan(Object.entries(MICROSECONDS).reduce((sum, [unit, micros]) => sum + (v[unit] ?? 0n) * micros, 0n)),
  ),
  ...['utctz', 'localtz'].map((name) => func(name, {}, () => new Timespan(0n))),
  unrepeatable('now', 'pass the time as a parameter'),
  method(
    'replace',
    {
      dt: moment,
      year: change,
      month: change,
      day: change,
      hour: change,
      minute: change,
      second: change,
      microsecond: change,
      offset: nullable(span),
    },
    ({ dt, offset: zone, ...changes }) => {
      const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined))
      return DateTime.of({ ...dt.fields, ...given }, zone?.micros ?? dt.offset)
    },
  ),
  method('format', { dt: moment, format: string }, (v) => strftime(v.dt, v.format)),
  operator('+', moment, span, (a, b) => later(a, b.micros)),
  operator('+', span, moment, (a, b) => later(b, a.micros)),
  operator('+', span, span, (a, b) => new Timespan(a.micros + b.micros)),
  operator('-', moment, span, (a, b) => later(a, -b.micros)),
  operator('-', moment, moment, (a, b) => new Timespan(a.instant - b.instant)),
  operator('-', span, span, (a, b) => new Timespan(a.micros - b.micros)),
  operator('*', span, number, times),
  operator('*', number, span, (factor, ts) => times(ts, factor)),
  operator('/', span, span, (a, b) => Number(a.micros) / Number(divisor(b.micros))),
  operator('/', span, number, (a, b) => new Timespan(wholeMicros(Number(a.micros) / toFloat(divisor(b))))),
  func('#unary_operator_-', { ts: span }, ({ ts }) => times(ts, -1n)),
  func('#unary_operator_+', { ts: span }, ({ ts }) => ts),
  ...ordering(moment, moment, (a, b) => Number(a.instant - b.instant)),
  ...ordering(span, span, (a, b) => Number(a.micros - b.micros)),
  typeTest('isDatetime', (value) => value instanceof DateTime),
  typeTest('isTimespan', (value) => value instanceof Timespan),
]
