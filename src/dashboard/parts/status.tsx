import type { VNode } from 'preact'
import type { StackSummary } from '../../cli/dashboard/session/summary.ts'
import { Icon } from './icon.tsx'

/** Each has a colour and a shape of its own. */
export type Tone = 'ok' | 'failed' | 'working' | 'waiting' | 'idle'

const PHASE_TONES: Record<StackSummary['phase'], Tone> = {
  ready: 'ok',
  stalled: 'failed',
  reconciling: 'working',
  unobserved: 'working',
  'needs-person': 'waiting',
  abandoned: 'idle',
}

export const toneOfStack = ({ phase }: StackSummary): Tone => PHASE_TONES[phase]

/** Of Heat's ACTION_STATUS. */
export function toneOf(status: string): Tone {
  if (status.endsWith('FAILED')) return 'failed'
  if (status.endsWith('IN_PROGRESS')) return 'working'
  return status.endsWith('COMPLETE') && !status.startsWith('INIT') ? 'ok' : 'idle'
}

/** `CREATE_FAILED` and `AwaitingApproval` as words. */
export function inWords(status: string): string {
  const words = status.replaceAll(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase()
  return words.charAt(0).toUpperCase() + words.slice(1)
}

export function Status({ status }: { readonly status: string }): VNode {
  return (
    <span class={`status ${toneOf(status)}`}>
      <Icon name={toneOf(status)} />
      <span class="clip">{inWords(status)}</span>
    </span>
  )
}

function stateOf({ phase, state = '', status }: StackSummary): string {
  if (phase === 'unobserved') return 'Pending'
  if (phase === 'ready') return status === 'SUSPEND_COMPLETE' ? 'Suspended' : 'Ready'
  return inWords(status?.endsWith('_IN_PROGRESS') && state === 'Progressing' ? status : state)
}

export function StackBadge({ stack }: { readonly stack: StackSummary }): VNode {
  return (
    <span class={`badge ${toneOfStack(stack)}`} title={stack.status}>
      <Icon name={toneOfStack(stack)} />
      <span class="clip">{stateOf(stack)}</span>
    </span>
  )
}

export function Progress({ stack }: { readonly stack: StackSummary }): VNode | null {
  const [done = 0, total = 0] = stack.progress?.split('/').map(Number) ?? []
  return total > 0 ? (
    <span class={`progress ${toneOfStack(stack)}`} title={`${done} of ${total} resources are done`}>
      <span class="track">
        <span style={{ width: `${(100 * done) / total}%` }} />
      </span>
      {stack.progress}
    </span>
  ) : null
}
