import type { JSX, VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { Action } from '../../cli/dashboard/tasks/actions.ts'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { stackUrl } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { type Act, LABELS } from './actions.tsx'

function closeMenu(
  event: JSX.TargetedKeyboardEvent<HTMLDetailsElement> | JSX.TargetedFocusEvent<HTMLDetailsElement>,
): void {
  const menu = event.currentTarget
  if ('key' in event) {
    if (event.key !== 'Escape') return
    menu.querySelector('summary')?.focus()
  } else if (event.relatedTarget instanceof Node && menu.contains(event.relatedTarget)) return
  menu.open = false
}

/** The likeliest action has a button of its own. The operator decides whether any of them applies. */
export function ActionBar({ view, act }: { readonly view: LiveView; readonly act: Act }): VNode {
  const { summary, deleting, suspended } = view
  const likeliest = summary.phase === 'stalled' || deleting ? 'retry' : summary.phase === 'ready' ? 'check' : 'cancel'
  const kinds = ['retry', 'cancel', 'check', 'rollback', suspended ? 'resume' : 'suspend'] as const
  const others: (readonly [string, Action])[] = [
    ...(deleting ? [] : kinds.filter((kind) => kind !== likeliest)).map((kind) => [LABELS[kind], { kind }] as const),
    [deleting ? 'Force the delete' : 'Delete', { kind: 'delete', force: deleting }],
  ]
  const choose = (action: Action) => (event: JSX.TargetedMouseEvent<HTMLElement>) => {
    const menu = event.currentTarget.closest('details')
    menu?.querySelector('summary')?.focus()
    menu?.removeAttribute('open')
    act(action)
  }
  return (
    <div class="line">
      <button onClick={() => act({ kind: likeliest })}>{LABELS[likeliest]}</button>
      {!deleting && (
        <Link class="button" href={stackUrl(summary, 'update')}>
          {summary.managedBy ? 'Prepare a commit' : 'Update'}
        </Link>
      )}
      <details class="menu" onKeyDown={closeMenu} onFocusOut={closeMenu}>
        <summary class="button">
          More <Icon name="down" />
        </summary>
        <div class="card">
          {others.map(([label, action]) => (
            // Safari gives a pressed button no focus, so the menu would close before the click.
            <button
              class={action.kind === 'delete' ? 'plain cost' : 'plain'}
              onMouseDown={(event) => event.preventDefault()}
              onClick={choose(action)}
            >
              {label}
            </button>
          ))}
        </div>
      </details>
    </div>
  )
}
