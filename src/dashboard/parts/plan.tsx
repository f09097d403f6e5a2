import type { VNode } from 'preact'
import type { ChangeView, PlanView, PropertyChange } from '../../cli/dashboard/session/plan-view.ts'
import type { Consequences } from '../../cli/dashboard/tasks/actions.ts'
import { counted, sentence } from '../data/text.ts'
import { Snippet } from './copy.tsx'
import { Icon } from './icon.tsx'
import type { Tone } from './status.tsx'
import { Paged } from './values.tsx'

const CONTEXT_LINES = 2

const ACTION_TONES = new Map<string, Tone>([
  ['Create', 'ok'],
  ['Update', 'waiting'],
  ['Rebuild', 'failed'],
  ['Replace', 'failed'],
  ['Delete', 'failed'],
])

export const toneOfAction = (action: string): Tone => ACTION_TONES.get(action) ?? 'working'

export const lossesIn = ({ changes }: PlanView): ChangeView[] => changes.filter(({ losesData }) => losesData)

export function DataLoss({ objects }: { readonly objects: NonNullable<Consequences['dataLoss']> }): VNode | null {
  return objects.length > 0 ? (
    <div class="loss">
      <strong>
        <Icon name="warning" /> Data loss: what is stored on {counted(objects.length, 'object')} is destroyed
      </strong>
      <Paged items={objects} size={8}>
        {(shown) => (
          <ul>
            {shown.map(({ path, type, physicalId }) => (
              <li>
                <b>{path}</b> {type} <code>{physicalId}</code>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </div>
  ) : null
}

function Diff({ lines }: { readonly lines: NonNullable<PropertyChange['lines']> }): VNode {
  const isNear = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(([side]) => side !== 0)
  if (lines.every(([side]) => side === 0)) return <p class="muted">The part that changes is masked.</p>
  return (
    <pre class="diff">
      {lines.map(([side, text], index) => {
        if (side !== 0) return side === 1 ? <del>- {text}</del> : <ins>+ {text}</ins>
        if (isNear(index)) return <span>{`  ${text}`}</span>
        return (index === 0 || isNear(index - 1)) && <span class="muted">{'  …'}</span>
      })}
    </pre>
  )
}

function Change({ change }: { readonly change: ChangeView }): VNode {
  const { action, subject, type, properties, warnings, conditional, reason, losesData, moved } = change
  return (
    <li class={losesData ? 'loses' : undefined}>
      <div class="line">
        <span class={`tag ${toneOfAction(action)}`}>{action}</span>
        <b>{subject}</b>
        <span class="muted">{type}</span>
      </div>
      {properties.map(({ property, forces, lines }) => (
        <div class="property">
          <code>{property}</code>{' '}
          {forces && <span class="tag failed">forces the {action === 'Rebuild' ? 'rebuild' : 'replacement'}</span>}
          {lines && <Diff lines={lines} />}
        </div>
      ))}
      {conditional && <p class="muted">Only if a value that is not known until applied turns out so.</p>}
      {reason && !losesData && <p class="muted">{sentence(reason)}.</p>}
      {warnings.map((warning) => (
        <p class="cost">{warning}</p>
      ))}
      {moved && (
        <>
          <p>If it has only been renamed, this entry of spec.moved keeps it:</p>
          <Snippet text={`- ${moved}`} what="the entry" />
        </>
      )}
    </li>
  )
}

export function Plan({ plan }: { readonly plan: PlanView }): VNode {
  return (
    <>
      <DataLoss objects={lossesIn(plan)} />
      <p>
        <strong>{plan.summary}</strong>
      </p>
      <Paged items={plan.changes} size={100}>
        {(shown) => (
          <ul class="changes">
            {shown.map((change) => (
              <Change change={change} />
            ))}
          </ul>
        )}
      </Paged>
    </>
  )
}
