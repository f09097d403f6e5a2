import type { Timeline } from '../../client/inspect/timeline.ts'
import { hangingIndent, pad, shorten, widest } from './layout.ts'
import { oneLine, colorize, statusStyle } from './style.ts'
import { duration } from './time.ts'

const MAX_WIDTH = 100
/** The columns taken by the mark before the label, and by the duration and the flag after the bar. */
const MARGINS = 19

export function timelineLines({ spans, critical }: Timeline, most: number, terminal: number): string[] {
  const width = Math.min(terminal, MAX_WIDTH)
  const start = spans[0]?.start ?? 0
  const total = spans.reduce((latest, { end }) => Math.max(latest, end), start) - start
  const slowest = new Set(spans.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, most))
  const onPath = new Set(critical)
  const shown = spans.filter((span) => slowest.has(span) || onPath.has(span.path))
  const labels = Math.min(widest(shown.map(({ path }) => oneLine(path))), Math.floor(width * 0.4))
  const columns = Math.max(10, width - labels - MARGINS)
  const column = (time: number): number => Math.round(((time - start) / (total || 1)) * columns)
  const rows = shown.map(({ path, status, start: from, end }) => {
    const left = Math.min(column(from), columns - 1)
    const bar = ' '.repeat(left) + (onPath.has(path) ? '█' : '░').repeat(Math.max(1, column(end) - left))
    const flag = status.endsWith('_FAILED') ? ' failed' : status.endsWith('_IN_PROGRESS') ? ' running' : ''
    const label = `${onPath.has(path) ? '*' : ' '} ${pad(shorten(oneLine(path), labels), labels)}`
    return `${label} ${colorize(statusStyle(status), pad(bar, columns))} ${duration(end - from).padStart(6)}${flag}`
  })
  return [
    colorize('dim', `${' '.repeat(labels + 3)}0s${duration(total).padStart(columns - 2)}`),
    ...rows,
    ...(shown.length < spans.length ? [`  and ${spans.length - shown.length} quicker ones; --all shows them`] : []),
    ...(critical.length > 0 ? ['', ...hangingIndent('* Critical path: ', critical.join(' > '), terminal)] : []),
  ]
}
