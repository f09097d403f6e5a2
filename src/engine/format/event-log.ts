import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { z } from 'zod'
import type { StoredEvent } from '../model/stack-status.ts'
import { checked, reading } from './parse.ts'

const PAGE = 'events/'
const PAGE_EVENTS = 50
/** With the page that is being filled, this keeps at least 1,000 events. */
const FULL_PAGES = 20
const RECENT_EVENTS = 200
/** A longer page is stored as it is, so that no page unpacks to more. */
const MOST_COMPRESSED_BYTES = 256 * 1024

/** State format 1 has up to 200 events in one document, without numbers. It counts as the pages that they would fill. */
const FORMAT_1 = { key: 'events', lastPage: 3 }

const oldEventSchema = z.object({ time: z.number(), path: z.string(), status: z.string(), reason: z.string() })
const oldPageSchema = z.array(oldEventSchema).max((FORMAT_1.lastPage + 1) * PAGE_EVENTS)
const pageSchema: z.ZodType<StoredEvent[]> = z.array(
  oldEventSchema.extend({
    sequence: z.int(),
    type: z.string().optional(),
    physicalId: z.string().optional(),
    detail: z.string().optional(),
    aboutData: z.boolean().optional(),
  }),
)

function parsePage(key: string, document: string): StoredEvent[] {
  return reading(key, () => {
    if (key === FORMAT_1.key) {
      return checked(oldPageSchema, JSON.parse(document)).map((event, index) => ({ ...event, sequence: index + 1 }))
    }
    const options = { maxOutputLength: MOST_COMPRESSED_BYTES }
    const json = document.startsWith('[')
      ? document
      : inflateRawSync(Buffer.from(document, 'base64'), options).toString()
    return checked(pageSchema, JSON.parse(json))
  })
}

/** A full page never changes again. It is compressed, because it shares its Secret with documents that do. */
function formatPage(events: readonly StoredEvent[], isFull: boolean): string {
  const json = JSON.stringify(events)
  return isFull && Buffer.byteLength(json) <= MOST_COMPRESSED_BYTES ? deflateRawSync(json).toString('base64') : json
}

function pageOf(sequence: number): number {
  return Math.floor((sequence - 1) / PAGE_EVENTS)
}

interface Page {
  readonly key: string
  /** A full page is kept as it is stored. */
  content: string | StoredEvent[]
}

/** A stack's events, in pages, so that a new event rewrites only the last. */
export class EventLog {
  /** The newest events, oldest first. */
  readonly recent: StoredEvent[] = []
  readonly #pages: Map<number, Page>
  readonly #touch: (key: string, render: () => string | undefined) => void
  #sequence: number

  constructor(documents: ReadonlyMap<string, string>, touch: (key: string, render: () => string | undefined) => void) {
    const pages: [number, Page][] = []
    for (const [key, content] of documents) {
      if (key === FORMAT_1.key) pages.push([FORMAT_1.lastPage, { key, content }])
      else if (key.startsWith(PAGE)) pages.push([Number(key.slice(PAGE.length)), { key, content }])
    }
    this.#pages = new Map(pages.toSorted(([a], [b]) => a - b))
    this.#touch = touch
    for (const page of [...this.#pages.values()].toReversed()) {
      if (this.recent.length < RECENT_EVENTS)
        this.recent.unshift(...eventsIn(page).slice(this.recent.length - RECENT_EVENTS))
    }
    const reserved = documents.has(FORMAT_1.key) ? (FORMAT_1.lastPage + 1) * PAGE_EVENTS : 0
    this.#sequence = Math.max(this.recent.at(-1)?.sequence ?? 0, reserved)
  }

  /** Oldest first. */
  all(): StoredEvent[] {
    return [...this.#pages.values()].flatMap(eventsIn)
  }

  add(unnumbered: Omit<StoredEvent, 'sequence'>): StoredEvent {
    const event = { sequence: ++this.#sequence, ...unnumbered }
    if (this.recent.push(event) > RECENT_EVENTS) this.recent.shift()
    const number = pageOf(event.sequence)
    const page = this.#pages.get(number) ?? this.#beginPage(number)
    const events = (page.content = eventsIn(page))
    events.push(event)
    const isFull = pageOf(event.sequence + 1) > number
    this.#touch(page.key, () => {
      const document = formatPage(events, isFull)
      if (isFull) page.content = document
      return document
    })
    return event
  }

  #beginPage(number: number): Page {
    for (const [older, { key }] of this.#pages) {
      if (older >= number - FULL_PAGES) break
      this.#pages.delete(older)
      this.#touch(key, () => undefined)
    }
    const page = { key: PAGE + number, content: [] }
    this.#pages.set(number, page)
    return page
  }
}

function eventsIn({ key, content }: Page): StoredEvent[] {
  return typeof content === 'string' ? parsePage(key, content) : content
}
