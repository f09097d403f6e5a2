import type { VNode } from 'preact'
import { call, type InputOf, useTask } from '../data/tasks.ts'
import { sentence } from '../data/text.ts'
import { Snippet } from '../parts/copy.tsx'
import { Dialog } from '../parts/dialog.tsx'
import { lossesIn, Plan } from '../parts/plan.tsx'
import { Loading, Notice } from '../parts/states.tsx'
import { announce } from '../parts/toasts.tsx'

interface Props {
  readonly draft: InputOf<'planDraft'>
  readonly managedBy: string | undefined
  readonly onClose: () => void
  readonly onApplied: () => void
}

/** The plan of a draft, and the button that applies that same draft. */
export function Review({ draft, managedBy, onClose, onApplied }: Props): VNode {
  const { data, error, reload } = useTask('planDraft', draft)
  const belongsInCommit = managedBy !== undefined || data?.refusal !== undefined
  const mayLoseData = data?.plan ? lossesIn(data.plan).length > 0 : draft.base !== undefined
  const apply = async (): Promise<void> => {
    const planned = (data?.plan?.changes ?? []).map(({ properties: _, ...change }) => change)
    const { message, warnings } = await call('submitDraft', { ...draft, planned })
    announce('ok', message)
    for (const warning of warnings) announce('waiting', warning)
    onApplied()
  }
  const label = draft.base ? (data?.needsApproval ? 'Submit for approval' : 'Update the stack') : 'Create the stack'
  const isFinal = mayLoseData && !data?.needsApproval
  const confirm =
    data && !belongsInCommit
      ? { label, dangerous: isFinal, typed: isFinal ? draft.name : undefined, run: apply, onFailure: reload }
      : undefined
  return (
    <Dialog wide title={`The plan for ${draft.namespace}/${draft.name}`} confirm={confirm} onClose={onClose}>
      {error ? (
        <Notice tone="failed" alert>
          {sentence(error.message)}
        </Notice>
      ) : (
        !data && <Loading text="Planning. Nothing is changed yet." />
      )}
      {data && (
        <>
          {belongsInCommit && (
            <Notice tone="waiting">
              {data.refusal ?? `${managedBy} manages this stack, so the change belongs in a commit.`} The manifest is
              below.
            </Notice>
          )}
          {data.warnings.map((warning) => (
            <Notice tone="waiting">{sentence(warning)}</Notice>
          ))}
          {data.plan ? (
            <Plan plan={data.plan} />
          ) : (
            <Notice tone="waiting">
              The changes cannot be worked out{draft.base && ', and they may destroy data'}.
            </Notice>
          )}
          {data.inputs.length > 0 && <p class="muted">Changed input: {data.inputs.join(', ')}.</p>}
          {data.leftOut.map((note) => (
            <p class="muted">Left out: {note}</p>
          ))}
          {data.needsApproval && (
            <Notice tone="idle">
              The operator changes nothing until someone approves its plan, on the page of the stack.
            </Notice>
          )}
          <details open={belongsInCommit}>
            <summary>The manifest</summary>
            <p>
              <a
                href={`data:application/yaml;charset=utf-8,${encodeURIComponent(data.manifest)}`}
                download={`${draft.name}.yaml`}
              >
                Download {draft.name}.yaml
              </a>
              {data.hasHiddenValues && ' Its hidden values are left out: the Secret that it names must have them.'}
            </p>
            <Snippet text={data.manifest} what="the manifest" />
          </details>
        </>
      )}
    </Dialog>
  )
}
