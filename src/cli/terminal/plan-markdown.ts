import { stripVTControlCharacters } from 'node:util'
import type { StackPlan } from '../../client/plan/report.ts'
import { outcomeOf, stackPlanLines, stacksSummary } from './plan-stacks.ts'
import { oneLine, sanitize } from './style.ts'

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_BYTES = 60_000
const LOSS_BYTES = 12_000
const TABLE_BYTES = 10_000
/** Enough for a stack's heading, its fences and the line that says how much was cut. */
const SECTION_BYTES = 600
const LONGEST_NAME = 200
const LONGEST_LINE = 400
const WIDTH = 120
const HEADING = '### HeatStack plan'

const bytesOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0)
const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text
const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0)

/** Users' text is only ever shown as code, in which there is no markup, link or mention. */
function code(text: string): string {
  const shown = clipped(oneLine(text), LONGEST_NAME)
  const ticks = '`'.repeat(longestTicks(shown) + 1)
  return ticks.length > 1 ? `${ticks} ${shown} ${ticks}` : `${ticks}${shown || ' '}${ticks}`
}

function fenced(lines: readonly string[]): string[] {
  const fence = '`'.repeat(Math.max(3, longestTicks(lines.join('\n')) + 1))
  return [`${fence}diff`, ...lines, fence]
}

/** The first lines that fit, and then one that counts the rest. */
function within(bytes: number, lines: readonly string[], rest: (count: number) => string): string[] {
  let used = 0
  const end = lines.findIndex((line) => (used += bytesOf([line])) > bytes)
  return end < 0 ? [...lines] : [...lines.slice(0, end), rest(lines.length - end)]
}

function lossLines(stacks: readonly StackPlan[]): string[] {
  const lost = stacks.flatMap(({ namespace, name, changes = [] }) =>
    changes
      .filter(({ losesData }) => losesData)
      .map(({ action, path, type, physicalId, conditional }) => {
        const object = code(physicalId === undefined ? type : `${type} ${physicalId}`)
        const doubt = conditional ? ', depending on a value that is not known yet' : ''
        return `> - ${action} ${code(path)} (${object}) in ${code(`${namespace}/${name}`)}${doubt}`
      }),
  )
  if (lost.length === 0) return []
  const count = lost.length === 1 ? '1 resource' : `${lost.length} resources`
  return [
    '> [!CAUTION]',
    `> **DATA LOSS: applying this destroys what is stored on ${count}.**`,
    ...within(LOSS_BYTES, lost, (more) => `> - and ${more} more`),
    '',
  ]
}

/** The most serious come first, so that they are the last to be cut. */
function rankOf({ errors, changes, action }: StackPlan): number {
  return [
    errors.length > 0,
    changes?.some(({ losesData }) => losesData),
    action === 'Delete',
    action !== 'None',
    true,
  ].indexOf(true)
}

function tableLines(stacks: readonly StackPlan[]): string[] {
  // The names have been checked, so none has a bar.
  const rows = stacks.map((stack) => {
    const { namespace, name, changes, needsApproval, warnings } = stack
    const notes = [
      changes?.some(({ losesData }) => losesData) && '**DATA LOSS**',
      needsApproval && 'needs approval',
      warnings.length > 0 && 'has warnings',
    ]
    return `| ${code(`${namespace}/${name}`)} | ${outcomeOf(stack)} | ${changes?.length ?? 'not known'} | ${notes.filter(Boolean).join(', ')} |`
  })
  return [
    '| Stack | Outcome | Resource changes | Notes |',
    '|---|---|---|---|',
    ...within(TABLE_BYTES, rows, (more) => `| and ${more} more | | | |`),
  ]
}

function detailLines(stacks: readonly StackPlan[], bytes: number): string[] {
  const all = stacks
    .map((stack) => ({
      stack,
      body: stackPlanLines(stack, WIDTH).map((line) => clipped(stripVTControlCharacters(line), LONGEST_LINE)),
    }))
    .filter(({ body }) => body.length > 0)
  const shown = all.slice(0, Math.floor(bytes / (4 * SECTION_BYTES)))
  const sections = new Map<StackPlan, string[]>()
  let left = bytes
  // The short ones go first, and leave what they do not need to the long ones.
  for (const { stack, body } of shown.toSorted((a, b) => bytesOf(a.body) - bytesOf(b.body))) {
    const share = left / (shown.length - sections.size) - SECTION_BYTES - 2 * longestTicks(body.join('\n'))
    const lines = within(share, body, (more) => `… and ${more} more lines. Run kubectl heat plan to see them.`)
    const section = ['', `#### ${code(`${stack.namespace}/${stack.name}`)}: ${outcomeOf(stack)}`, '', ...fenced(lines)]
    sections.set(stack, section)
    left -= bytesOf(section)
  }
  const rest =
    all.length > shown.length ? ['', `The details of ${all.length - shown.length} more stacks do not fit.`] : []
  return [...shown.flatMap(({ stack }) => sections.get(stack) ?? []), ...rest]
}

/** A comment for a pull request. */
export function planMarkdown(stacks: readonly StackPlan[]): string {
  const ranked = stacks.toSorted((a, b) => rankOf(a) - rankOf(b))
  const head = [HEADING, '', ...lossLines(stacks), `**${stacksSummary(stacks)}**`, '', ...tableLines(ranked)]
  return `${[...head, ...detailLines(ranked, MOST_BYTES - SECTION_BYTES - bytesOf(head))].join('\n')}\n`
}

export function failureMarkdown(message: string): string {
  const lines = sanitize(message)
    .split('\n')
    .map((line) => clipped(line, 4 * LONGEST_LINE))
  return `${[HEADING, '', '**There is no plan, because of an error.**', '', ...fenced(within(LOSS_BYTES, lines, (more) => `… and ${more} more lines`))].join('\n')}\n`
}
