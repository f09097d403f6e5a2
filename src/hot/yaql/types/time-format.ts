import { charge } from '../../core/budget.ts'
import { DateTime, MICROSECONDS, padded } from './calendar.ts'
import { fail } from './error.ts'
import { meter } from './budget.ts'

const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const DAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ')
const SHORTHANDS = new Map(
  Object.entries({
    c: '%a %b %e %H:%M:%S %Y',
    D: '%m/%d/%y',
    x: '%m/%d/%y',
    F: '%Y-%m-%d',
    T: '%H:%M:%S',
    X: '%H:%M:%S',
    R: '%H:%M',
  }),
)

function expandShorthands(format: string): string {
  charge(format.length)
  return format.replaceAll(/%(.)/gs, (directive, letter: string) => SHORTHANDS.get(letter) ?? directive)
}

function directives({ fields, weekday, offset, zone, instant }: DateTime): ReadonlyMap<string, string | undefined> {
  const { year, month, day, hour, minute, second, microsecond } = fields
  const newYear = DateTime.of({ ...fields, month: 1, day: 1 }, offset)
  const daysPast = Number((instant - newYear.instant) / MICROSECONDS.days)
  const week = (sinceStart: number): string => padded(Math.floor((daysPast + 7 - sinceStart) / 7))
  return new Map([
    ...Object.entries({ Y: String(year), y: padded(year % 100), m: padded(month), d: padded(day) }),
    ...Object.entries({ e: String(day).padStart(2), j: padded(daysPast + 1, 3) }),
    ...Object.entries({ H: padded(hour), I: padded(hour % 12 || 12), p: hour < 12 ? 'AM' : 'PM' }),
    ...Object.entries({ M: padded(minute), S: padded(second), f: padded(microsecond, 6) }),
    ...Object.entries({ B: MONTHS[month - 1], b: MONTHS[month - 1]?.slice(0, 3) }),
    ...Object.entries({ A: DAYS[weekday], a: DAYS[weekday]?.slice(0, 3) }),
    ...Object.entries({
      w: String((weekday + 1) % 7),
      u: String(weekday + 1),
      U: week((weekday + 1) % 7),
      W: week(weekday),
    }),
    ...Object.entries({ z: zone.replaceAll(':', ''), Z: offset === 0n ? 'UTC' : '', '%': '%' }),
  ])
}

export function strftime(moment: DateTime, format: string): string {
  charge(20)
  const texts = directives(moment)
  return expandShorthands(format).replaceAll(/%(-?)(.)/gs, (_, unpadded: string, letter: string) => {
    const text = texts.get(letter) ?? fail('the date format has a directive that is not supported')
    return unpadded ? text.replace(/^[0 ]+(?=\d)/, '') : text
  })
}

type Parts = Readonly<Record<string, string | undefined>>

const names = (all: readonly string[], length?: number): string => all.map((name) => name.slice(0, length)).join('|')
const ZONE = String.raw`Z|[-+]\d\d(?::?\d\d)?`
const PATTERNS = new Map([
  ...Object.entries({ Y: '\\d{4}', y: '\\d\\d', m: '1[0-2]|0?[1-9]', d: '3[01]|[12]\\d|0?[1-9]' }),
  ...Object.entries({ H: '2[0-3]|[01]?\\d', I: '1[0-2]|0?[1-9]', M: '[0-5]?\\d', S: '[0-5]?\\d', f: '\\d{1,6}' }),
  ...Object.entries({ B: names(MONTHS), b: names(MONTHS, 3), A: names(DAYS), a: names(DAYS, 3) }),
  ...Object.entries({ p: 'AM|PM', z: ZONE, Z: 'UTC|GMT' }),
])
const ISO = new RegExp(
  String.raw`^(?<Y>\d{4})[-/]?(?<m>\d\d)[-/]?(?<d>\d\d)` +
    String.raw`(?:[T ](?<H>\d\d)(?::?(?<M>\d\d)(?::?(?<S>\d\d)(?:[.,](?<f>\d+))?)?)? ?(?:(?<z>${ZONE})|UTC|GMT)?)?$`,
  'i',
)

function zoneOffset(zone: string): bigint {
  const digits = zone.replaceAll(/\D/g, '').padEnd(4, '0')
  const minutes = BigInt(digits.slice(0, 2)) * 60n + BigInt(digits.slice(2))
  return (zone.startsWith('-') ? -minutes : minutes) * MICROSECONDS.minutes
}

function assemble(parts: Parts): DateTime {
  const monthName = (parts.B ?? parts.b)?.toLowerCase()
  const shortYear = parts.y === undefined ? 1900 : Number(parts.y) + (Number(parts.y) < 69 ? 2000 : 1900)
  const clockHour = parts.I === undefined ? 0 : (Number(parts.I) % 12) + (parts.p?.toUpperCase() === 'PM' ? 12 : 0)
  const fields = {
    year: Number(parts.Y ?? shortYear),
    month: monthName ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1 : Number(parts.m ?? 1),
    day: Number(parts.d ?? 1),
    hour: Number(parts.H ?? clockHour),
    minute: Number(parts.M ?? 0),
    second: Number(parts.S ?? 0),
    microsecond: Number((parts.f ?? '').padEnd(6, '0').slice(0, 6)),
  }
  return DateTime.of(fields, zoneOffset(parts.z ?? 'Z'))
}

export function parseIso(text: string): DateTime {
  return assemble(ISO.exec(text.trim())?.groups ?? fail('the date is not in ISO 8601 form; pass a format as well'))
}

export function strptime(text: string, format: string): DateTime {
  const unused = new Map(PATTERNS)
  const source = expandShorthands(format).replaceAll(/%.?|\s+|[$()*+.?[\\\]^{|}]/gs, (piece) => {
    if (piece === '%%') return '%'
    if (!piece.startsWith('%')) return /\s/.test(piece) ? '\\s+' : `\\${piece}`
    const letter = piece.slice(1)
    const pattern = unused.get(letter) ?? fail('the date format has a directive that is repeated or not supported')
    unused.delete(letter)
    return `(?<${letter}>${pattern})`
  })
  charge(100)
  const match = meter().regex.run(() => new RegExp(`^${source}$`, 'i').exec(text))
  return match ? assemble(match.groups ?? {}) : fail('the date does not fit the format')
}
