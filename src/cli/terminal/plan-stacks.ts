import type { StackPlan } from '../../client/plan/report.ts'
import { hangingIndent } from './layout.ts'
import { summary } from '../../client/plan/wording.ts'
import { planLines } from './plan.ts'
import { colorize } from './style.ts'

const OUTCOMES: Readonly<Record<StackPlan['action'], string>> = {
  None: 'unchanged',
  Create: 'created',
  Update: 'updated',
  Delete: 'pruned and DELETED',
  Abandon: 'pruned and abandoned',
  Prune: 'pruned',
}

export function outcomeOf({ action, errors, changes }: StackPlan): string {
  if (errors.length > 0) return 'invalid'
  const isEmptied = action === 'Delete' && changes?.length && changes.every((change) => change.action === 'Move')
  if (isEmptied) return 'pruned once its resources have moved'
  return changes || action !== 'Update' ? OUTCOMES[action] : 'not planned'
}

export function stacksSummary(stacks: readonly StackPlan[]): string {
  const counts = [...Map.groupBy(stacks, outcomeOf)].map(([outcome, { length }]) => `${length} ${outcome}`)
  // A move between two stacks is in the plans of both.
  const isShown = (name: string | undefined): boolean => stacks.some((stack) => stack.name === name)
  const changes = stacks.flatMap((stack) => stack.changes ?? []).filter(({ toStack }) => !isShown(toStack))
  const isPartial = stacks.some((stack) => !stack.changes)
  return `Stacks: ${counts.join(', ')}.${isPartial && changes.length === 0 ? '' : ` ${summary(changes)}`}`
}

/** What there is to say of one stack below its name. */
export function stackPlanLines(stack: StackPlan, width: number): string[] {
  const { action, reason, errors, warnings, leftOut } = stack
  if (action === 'None' && warnings.length + leftOut.length === 0) return []
  const why =
    action === 'Abandon' ? `Its resources stay in the cloud, because ${reason}.` : reason && `Reason: ${reason}.`
  return [
    ...(why ? hangingIndent('', why, width) : []),
    ...errors.flatMap((error) => hangingIndent(`${colorize('red', 'ERROR')} `, error, width)),
    ...planLines(stack, width, stack.suggestedMoves),
  ]
}

export function stackPlansLines(stacks: readonly StackPlan[], width: number): string[] {
  const sections = stacks.flatMap((stack) => [
    colorize('bold', `HeatStack ${stack.namespace}/${stack.name}: ${outcomeOf(stack)}`),
    ...stackPlanLines(stack, width - 2).map((line) => line && `  ${line}`),
    '',
  ])
  return [...sections, ...hangingIndent('', stacksSummary(stacks), width).map((line) => colorize('bold', line))]
}
