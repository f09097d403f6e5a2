import { type Event, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml'
import type { SourceFile } from '../../hot/core/definition.ts'
import type { Problem } from '../../hot/core/template-error.ts'
import { quote } from '../../hot/value/quote.ts'
import { SourceMap } from '../../hot/yaml/source-map.ts'

const BASE_60 = /^[-+]?[1-9][\d_]*(:[0-5]?\d)+$/

interface Container {
  /** Offsets by key. Absent for a list. */
  readonly keys?: Map<string, number>
  children: number
}

function eventsOf(text: string): Event[] {
  try {
    // JSON may be indented with tabs, and YAML may not.
    return parseEvents(text.replaceAll('\t', ' '), {})
  } catch (error) {
    if (error instanceof YAMLException) return []
    throw error
  }
}

/** Warns of mistakes that are lost in parsing: a duplicate key, and `22:22` read as a number. */
export function textWarnings(file: SourceFile): Problem[] {
  const text = file.text.replace(/^\ufeff/, '').replaceAll(/\r\n?/g, '\n')
  const map = new SourceMap(file.path, text)
  const warnings: Problem[] = []
  const open: Container[] = []
  for (const event of eventsOf(text)) {
    const parent = open.at(-1)
    const keys = event.type !== EVENT_ID.POP && parent && parent.children++ % 2 === 0 ? parent.keys : undefined
    if (event.type === EVENT_ID.POP) open.pop()
    else if (event.type === EVENT_ID.MAPPING) open.push({ keys: new Map(), children: 0 })
    else if (event.type === EVENT_ID.SEQUENCE || event.type === EVENT_ID.DOCUMENT) open.push({ children: 0 })
    else if (event.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      const value = getScalarValue(text, event)
      const warn = (message: string): number => warnings.push({ place: map.placeAt(event.valueStart), message })
      const earlier = value === '<<' ? undefined : keys?.get(value)
      if (earlier !== undefined)
        warn(`the key ${quote(value)} is also on line ${map.placeAt(earlier).line}; only the last counts`)
      keys?.set(value, event.valueStart)
      if (event.style === SCALAR_STYLE.PLAIN && event.tagStart < 0 && BASE_60.test(value)) {
        warn('YAML reads digits with colons as one number in base 60; quote a MAC address or a pair of ports')
      }
    }
  }
  return warnings
}
