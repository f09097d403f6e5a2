import { isNegative, scaled, toFloat } from './arithmetic.ts'
import { type Datum, typeName } from './datum.ts'
import { fail } from './error.ts'
import { checkBytes, chargeForText } from './budget.ts'
import { codePoints, pythonText } from './text.ts'

const SPEC =
  /^(?:(?<fill>.)?(?<align>[<>=^]))?(?<sign>[-+ ])?(?<alternate>#)?(?<zero>0)?(?<width>\d+)?(?<grouping>[,_])?(?:\.(?<precision>\d+))?(?<type>[a-zA-Z%])?$/su
const RADIX = new Map(Object.entries({ b: 2, o: 8, d: 10, n: 10, x: 16, X: 16 }))

type Spec = Readonly<Record<string, string | undefined>>

function unfit(type: string): never {
  return fail(`the format specification does not suit a value of type ${type}`)
}

function pad(prefix: string, body: string, spec: Spec, usual: '<' | '>'): string {
  const fill = spec.fill ?? spec.zero ?? ' '
  const align = spec.align ?? (spec.zero && usual === '>' ? '=' : usual)
  const gap = Math.max(0, Number(spec.width ?? 0) - prefix.length - codePoints(body).length)
  if (align === '=') return prefix + fill.repeat(gap) + body
  const before = align === '>' ? gap : align === '^' ? Math.floor(gap / 2) : 0
  return fill.repeat(before) + prefix + body + fill.repeat(gap - before)
}

function grouped(digits: string, separator: string, every: number): string {
  return digits.replaceAll(/./g, (digit, i: number) =>
    i > 0 && (digits.length - i) % every === 0 ? separator + digit : digit,
  )
}

function padNumber(negative: boolean, base: string, whole: string, tail: string, spec: Spec): string {
  const prefix = (negative ? '-' : (spec.sign ?? '').replace('-', '')) + base
  if (!spec.grouping || whole === '') return pad(prefix, whole + tail, spec, '>')
  const every = (RADIX.get(spec.type ?? 'd') ?? 10) === 10 ? 3 : 4
  if (spec.type === 'n' || (every === 4 && spec.grouping === ',')) unfit('number')
  const zeroFilled = (spec.fill ?? spec.zero) === '0' && (spec.align ?? '=') === '='
  const room = zeroFilled ? Number(spec.width ?? 0) - prefix.length - tail.length : 0
  const digits = whole.padStart(room - Math.floor((room - 1) / (every + 1)), '0')
  return pad(prefix, grouped(digits, spec.grouping, every) + tail, spec, '>')
}

function formatInteger(value: bigint, spec: Spec): string {
  const type = spec.type ?? 'd'
  if (spec.precision) unfit('integer')
  if (type === 'c') return pad('', String.fromCodePoint(Number(value)), spec, '>')
  const radix = RADIX.get(type) ?? unfit('integer')
  const digits = (value < 0n ? -value : value).toString(radix)
  const base = spec.alternate && radix !== 10 ? `0${type}` : ''
  return padNumber(value < 0n, base, type === 'X' ? digits.toUpperCase() : digits, '', spec)
}

function withPoint(digits: bigint, places: number): string {
  const text = String(digits).padStart(places + 1, '0')
  return places === 0 ? text : `${text.slice(0, -places)}.${text.slice(-places)}`
}

function scientific(value: number, places: number): { mantissa: string; exponent: number } {
  let exponent = Number(value.toExponential(20).split('e')[1])
  if (String(scaled(value, places - exponent)).length > places + 1) exponent++
  return { mantissa: withPoint(scaled(value, places - exponent), places), exponent }
}

function exponentText(exponent: number): string {
  return `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`
}

function general(value: number, precision: number, spec: Spec): string {
  const trim = (text: string): string =>
    spec.alternate || !text.includes('.') ? text : text.replace(/(?<!0)0+$/, '').replace(/\.$/, '')
  const { mantissa, exponent } = scientific(value, precision - 1)
  if (exponent < -4 || exponent >= (spec.type ? precision : precision - 1))
    return trim(mantissa) + exponentText(exponent)
  const places = precision - 1 - exponent
  const text = trim(withPoint(scaled(value, places), places))
  return spec.type || text.includes('.') ? text : `${text}.0`
}

function floatDigits(value: number, spec: Spec): string {
  const precision = Number(spec.precision ?? 6)
  const type = spec.type?.toLowerCase()
  if (!Number.isFinite(value) || (!type && !spec.precision)) return pythonText(value)
  if (type === 'f' || type === '%') return withPoint(scaled(value, precision), precision)
  if (type !== 'e') return general(value, Math.max(1, precision), spec)
  const { mantissa, exponent } = scientific(value, precision)
  return mantissa + exponentText(exponent)
}

function formatFloat(value: number, spec: Spec): string {
  const type = spec.type ?? ''
  if (!'eEfFgGn%'.includes(type)) unfit('float')
  const text = type === '%' ? `${floatDigits(Math.abs(value) * 100, spec)}%` : floatDigits(Math.abs(value), spec)
  const whole = /^\d*/.exec(text)?.[0] ?? ''
  const tail = (spec.alternate && whole && !text.includes('.') ? '.' : '') + text.slice(whole.length)
  return padNumber(isNegative(value), '', whole, /[EFG]/.test(type) ? tail.toUpperCase() : tail, spec)
}

/** Python's `format(value, specification)`. */
export function formatValue(value: Datum, specification: string): string {
  if (specification === '') return pythonText(value)
  const spec: Spec = SPEC.exec(specification)?.groups ?? fail('invalid format specification')
  checkBytes(Math.max(Number(spec.width ?? 0), Number(spec.precision ?? 0)))
  if (typeof value === 'object') return unfit(typeName(value))
  if (typeof value === 'number') return formatFloat(value, spec)
  if (typeof value !== 'string') {
    const asFloat = /[eEfFgG%]/.test(spec.type ?? '')
    return asFloat ? formatFloat(toFloat(BigInt(value)), spec) : chargeForText(formatInteger(BigInt(value), spec))
  }
  if ((spec.sign ?? spec.alternate ?? spec.grouping) || spec.align === '=' || (spec.type ?? 's') !== 's')
    unfit('string')
  return pad(
    '',
    codePoints(value)
      .slice(0, Number(spec.precision ?? Infinity))
      .join(''),
    spec,
    '<',
  )
}
