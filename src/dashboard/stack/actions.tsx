import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { PlanView } from '../../cli/dashboard/session/plan-view.ts'
import type { Action } from '../../cli/dashboard/tasks/actions.ts'
import { asTaskError, call, type InputOf, useTask } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import type { StackName } from '../data/urls.ts'
import { Dialog } from '../parts/dialog.tsx'
import { DataLoss, lossesIn, Plan } from '../parts/plan.tsx'
import { Loading, Notice } from '../parts/states.tsx'
import { announce } from '../parts/toasts.tsx'

export const LABELS: Record<Action['kind'], string> = {
  approve: 'Approve',
  retry: 'Retry',
  cancel: 'Cancel the operation',
  rollback: 'Roll back',
  check: 'Check for drift',
  suspend: 'Suspend',
  resume: 'Resume',
  delete: 'Delete',
  'mark-unhealthy': 'Mark unhealthy',
  'mark-healthy': 'Mark healthy',
  'clear-hook': 'Clear the hook',
  snapshot: 'Take a snapshot',
  restore: 'Restore',
  'delete-snapshot': 'Delete the snapshot',
}

const ASKED_FIRST = new Set<Action['kind']>([
  'rollback',
  'suspend',
  'delete',
  'mark-unhealthy',
  'restore',
  'delete-snapshot',
])

type Command = InputOf<'act'>

/** A plan as it was when the person chose to approve it. */
export type ReviewedPlan = PlanView & { readonly id: string; readonly omitted: number }

export type Act = (action: Action, plan?: ReviewedPlan) => void

async function send(command: Command): Promise<void> {
  announce('ok', (await call('act', command)).message)
}

function ConfirmAction({ command, onClose }: { readonly command: Command; readonly onClose: () => void }): VNode {
  const { data, error, reload } = useTask('consequences', command)
  const { kind } = command.action
  const confirm = data && {
    label: LABELS[kind],
    dangerous: kind !== 'suspend',
    typed: data.agreement.losesData ? command.name : undefined,
    run: (): Promise<void> => send({ ...command, agreed: data.agreement }),
    onFailure: reload,
  }
  return (
    <Dialog title={`${LABELS[kind]}: ${command.namespace}/${command.name}`} confirm={confirm} onClose={onClose}>
      {error ? (
        <Notice tone="waiting" alert>
          {sentence(error.message)}
        </Notice>
      ) : (
        !data && <Loading text="Working out what would be lost…" />
      )}
      {data && (
        <>
          <p>{data.question}</p>
          <DataLoss objects={data.dataLoss ?? []} />
          {data.notes?.map((note) => (
            <Notice tone="waiting">{note}</Notice>
          ))}
        </>
      )}
    </Dialog>
  )
}

export function Omitted({ plan }: { readonly plan: ReviewedPlan }): VNode | null {
  return plan.omitted > 0 ? (
    <Notice tone="waiting">Status leaves out {plan.omitted} more changes. Those that lose data come first.</Notice>
  ) : null
}

function ConfirmPlan({
  command,
  plan,
  onClose,
}: {
  readonly command: Command
  readonly plan: ReviewedPlan
  readonly onClose: () => void
}): VNode {
  const dangerous = lossesIn(plan).length > 0
  const confirm = {
    label: 'Approve this plan',
    dangerous,
    typed: dangerous ? command.name : undefined,
    run: (): Promise<void> => send(command),
  }
  return (
    <Dialog
      wide
      title={`Apply plan ${plan.id} to ${command.namespace}/${command.name}?`}
      confirm={confirm}
      onClose={onClose}
    >
      <Plan plan={plan} />
      <Omitted plan={plan} />
    </Dialog>
  )
}

/** Gives the function that begins an action, and the dialog that it may open. */
export function useActions({ namespace, name }: StackName, uid: string): [Act, VNode | undefined] {
  const [asked, setAsked] = useState<{ readonly command: Command; readonly plan?: ReviewedPlan }>()
  const act: Act = (action, plan) => {
    const command = { namespace, name, uid, action }
    if (plan || ASKED_FIRST.has(action.kind)) return setAsked({ command, plan })
    const dismiss = announce('idle', `${LABELS[action.kind]}: waiting for the operator…`)
    void send(command)
      .catch((error: unknown) => announce('failed', asTaskError(error).message))
      .finally(dismiss)
  }
  const close = (): void => setAsked(undefined)
  if (!asked) return [act, undefined]
  const { command, plan } = asked
  return [
    act,
    plan ? (
      <ConfirmPlan command={command} plan={plan} onClose={close} />
    ) : (
      <ConfirmAction command={command} onClose={close} />
    ),
  ]
}
