import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import type { Action } from '../../cli/dashboard/tasks/actions.ts'
import { sentence } from '../data/text.ts'
import { stackUrl } from '../data/urls.ts'
import { Snippet } from '../parts/copy.tsx'
import { type Act, LABELS } from './actions.tsx'

/** The action that does what one of the diagnosis's commands does. */
function actionFor(command: string, failed: string | undefined): Action | 'update' | undefined {
  const [, word] = /^kubectl heat (resource mark unhealthy(?: --reset)?|\S+)/.exec(command) ?? []
  if (word === 'retry' || word === 'cancel' || word === 'rollback' || word === 'check') return { kind: word }
  if (word === 'delete') return { kind: word, force: command.includes(' --force ') }
  if (word?.startsWith('resource mark') && failed !== undefined)
    return { kind: word.endsWith('--reset') ? 'mark-healthy' : 'mark-unhealthy', subject: failed }
  return word === 'update' ? word : undefined
}

export function WaysOut({ view, act }: { readonly view: LiveView; readonly act: Act }): VNode | null {
  const { waysOut, cause } = view.diagnosis
  const button = (action: Action | 'update', command: string): VNode =>
    action === 'update' ? (
      <Link
        class="button small"
        title={command}
        href={stackUrl(
          view.summary,
          'update',
          cause?.source ? { file: cause.source.file, line: `${cause.source.line}` } : {},
        )}
      >
        Edit and update
      </Link>
    ) : (
      <button class="small" title={command} onClick={() => act(action)}>
        {LABELS[action.kind]}
      </button>
    )
  return waysOut.length > 0 ? (
    <section class="card">
      <h2>Ways out, safest first</h2>
      <ol class="ways">
        {waysOut.map(({ advice, commands, cost }) => {
          const steps = commands.map((command) => ({ command, action: actionFor(command, cause?.path) }))
          return (
            <li>
              <div class="way">
                <p>
                  {advice} {cost !== undefined && <span class="cost">{sentence(cost)}.</span>}
                </p>
                <div>{steps.map(({ command, action }) => action && button(action, command))}</div>
              </div>
              {steps.map(({ command, action }) => !action && <Snippet text={command} what="the command" />)}
            </li>
          )
        })}
      </ol>
    </section>
  ) : null
}
