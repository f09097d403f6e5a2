import { floorDivide, modulo } from './arithmetic.ts'
import { type Datum, Opaque } from './datum.ts'
import { fail } from './error.ts'

export const MICROSECONDS = {
  days: 86_400_000_000n,
  hours: 3_600_000_000n,
  minutes: 60_000_000n,
  seconds: 1_000_000n,
  milliseconds: 1000n,
  microseconds: 1n,
} as const
const UNITS = new Map<string, bigint>(Object.entries(MICROSECONDS))
const DAY = MICROSECONDS.days

export function padded(value: number | bigint, width: number = 2): string {
  return String(value).padStart(width, '0')
}

function clockText(micros: bigint): string {
  const seconds = micros / MICROSECONDS.seconds
  const fraction = micros % MICROSECONDS.seconds
  return `${padded(seconds / 3600n)}:${padded((seconds / 60n) % 60n)}:${padded(seconds % 60n)}${fraction ? `.${padded(fraction, 6)}` : ''}`
}

export class Timespan extends Opaque {
  readonly type = 'timespan'
  readonly micros: bigint

  constructor(micros: bigint) {
    super()
    const days = floorDivide(micros, DAY)
    if (days > 999_999_999n || days < -999_999_999n) fail('the timespan is out of range')
    this.micros = micros
  }

  override key(): string {
    return String(this.micros)
  }

  override truthy(): boolean {
    return this.micros !== 0n
  }

  override text(): string {
    const days = floorDivide(this.micros, DAY)
    const clock = clockText(modulo(this.micros, DAY)).replace(/^0/, '')
    return days === 0n ? clock : `${days} day${days * days === 1n ? '' : 's'}, ${clock}`
  }

  override property(name: string): Datum | undefined {
    const unit = UNITS.get(name)
    return unit === 1n ? this.micros : unit && Number(this.micros) / Number(unit)
  }
}

export interface Fields {
  readonly year: number
  readonly month: number
  readonly day: number
  readonly hour: number
  readonly minute: number
  readonly second: number
  readonly microsecond: number
}

function toFields(date: Date, microsecond: number): Fields {
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond,
  }
}

/** A moment with a fixed offset from UTC, both in microseconds. */
export class DateTime extends Opaque {
  readonly type = 'datetime'
  readonly instant: bigint
  readonly offset: bigint
  readonly fields: Fields
  /** Monday is 0. */
  readonly weekday: number

  constructor(instant: bigint, offset: bigint) {
    super()
    const date = new Date(Number(floorDivide(instant + offset, 1000n)))
    this.instant = instant
    this.offset = offset
    this.fields = toFields(date, Number(modulo(instant + offset, MICROSECONDS.seconds)))
    this.weekday = (date.getUTCDay() + 6) % 7
    if (!(this.fields.year >= 1 && this.fields.year <= 9999)) fail('the date is out of range')
    if (offset >= DAY || offset <= -DAY) fail('an offset must be less than a day')
  }

  static of(fields: Fields, offset: bigint): DateTime {
    const { year, month, day, hour, minute, second, microsecond } = fields
    const date = new Date(0)
    date.setUTCFullYear(year, month - 1, day)
    date.setUTCHours(hour, minute, second)
    const wanted = new Map(Object.entries(fields))
    const exists = Object.entries(toFields(date, microsecond)).every(([name, value]) => wanted.get(name) === value)
    if (!exists || microsecond < 0 || microsecond > 999_999) fail('there is no such date or time')
    return new DateTime(BigInt(date.getTime()) * 1000n + BigInt(microsecond) - offset, offset)
  }

  get zone(): string {
    return (this.offset < 0n ? `-${clockText(-this.offset)}` : `+${clockText(this.offset)}`).replace(/:00$/, '')
  }

  get #timeOfDay(): bigint {
    return modulo(this.instant + this.offset, DAY)
  }

  override key(): string {
    return String(this.instant)
  }

  override text(): string {
    const { year, month, day } = this.fields
    return `${padded(year, 4)}-${padded(month)}-${padded(day)} ${clockText(this.#timeOfDay)}${this.zone}`
  }

  override property(name: string): Datum | undefined {
    if (name === 'date') return new DateTime(this.instant - this.#timeOfDay, this.offset)
    if (name === 'time') return new Timespan(this.#timeOfDay)
    if (name === 'offset') return new Timespan(this.offset)
    // yaql 2.0 moves the clock to UTC but keeps the offset, and takes the timestamp from that.
    if (name === 'utc') return new DateTime(this.instant - this.offset, this.offset)
    if (name === 'timestamp') return Number(this.instant - this.offset) / 1e6
    const value = new Map(Object.entries({ ...this.fields, weekday: this.weekday })).get(name)
    return value === undefined ? undefined : BigInt(value)
  }
}
