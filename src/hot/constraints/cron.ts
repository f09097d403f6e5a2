import { words } from '../value/python.ts'

interface Field {
  readonly min: number
  readonly max: number
  readonly names?: readonly string[]
}

const DAY: Field = { min: 1, max: 31, names: ['l'] }
const WEEKDAY: Field = { min: 0, max: 7, names: words('sun mon tue wed thu fri sat') }
/** Heat checks with croniter, which takes an optional sixth field of seconds. */
const FIELDS: readonly Field[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  DAY,
  { min: 1, max: 12, names: words('jan feb mar apr may jun jul aug sep oct nov dec') },
  WEEKDAY,
  { min: 0, max: 59 },
]

export function isCronExpression(text: string): boolean {
  const expression = text.toLowerCase()
  if (/^@(midnight|hourly|daily|weekly|monthly|yearly|annually)$/.test(expression)) return true
  const parts = words(expression)
  if (parts.length < 5 || parts.length > FIELDS.length) return false
  return FIELDS.every((field, index) => (parts[index] ?? '*').split(',').every((item) => fits(item, field)))
}

function fits(item: string, field: Field): boolean {
  const bare = field === WEEKDAY ? item.replace(/#[1-5]$|^l(?=\d$)/, '') : item
  const [, range, step = '1'] = /^([^/]+)(?:\/(\d+))?$/.exec(bare) ?? []
  if (range === undefined || Number(step) === 0) return false
  if (range === '*') return true
  const ends = range.split('-').map((end) => position(end, field))
  const [low = NaN, high = low] = ends
  const endsOnSunday = field === WEEKDAY && high === 0
  return ends.length <= 2 && low >= field.min && low <= field.max && high <= field.max && (low <= high || endsOnSunday)
}

function position(word: string, field: Field): number {
  if (/^\d+$/.test(word)) return Number(word)
  const index = field.names?.indexOf(word) ?? -1
  if (index < 0) return NaN
  return field === DAY ? field.max : field.min + index
}
