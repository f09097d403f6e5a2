import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { useTask } from '../data/tasks.ts'
import { stackUrl } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { lossesIn, Plan } from '../parts/plan.tsx'
import { Notice } from '../parts/states.tsx'
import { inWords, toneOfStack } from '../parts/status.tsx'
import { Age, Paged, Values } from '../parts/values.tsx'
import { type Act, LABELS, Omitted, type ReviewedPlan } from './actions.tsx'
import { ResourceLink, RootCause } from './root-cause.tsx'
import { WaysOut } from './ways-out.tsx'

const OUTPUTS_SHOWN = 5

interface Props {
  readonly view: LiveView
  readonly act: Act
}

function WaitingPlan({ view, act, plan: published }: Props & { readonly plan: ReviewedPlan }): VNode {
  const { namespace, name, state, phase } = view.summary
  const { data, error } = useTask('planWithValues', { namespace, name, id: published.id }, phase)
  const plan = { ...published, ...data }
  const awaitsApproval = state === 'AwaitingApproval'
  return (
    <section class="card attention waiting">
      <h2>
        <Icon name="waiting" /> {awaitsApproval ? 'This plan awaits approval' : 'The plan'}
        <span class="grow" />
        {awaitsApproval && (
          <button
            class={lossesIn(plan).length > 0 ? 'small danger' : 'small primary'}
            onClick={() => act({ kind: 'approve', subject: plan.id }, plan)}
          >
            Approve…
          </button>
        )}
      </h2>
      <Plan plan={plan} />
      <Omitted plan={plan} />
      <p class="muted">
        Plan <code>{plan.id}</code>. {data === undefined && !error && 'Reading the values that change…'}
        {error && `The values are not shown: ${error.message}`}
      </p>
    </section>
  )
}

function Waits({ view: { diagnosis, hooks }, act }: Props): VNode | null {
  const isHooked = (path: string): boolean => hooks.some((hook) => hook.path === path)
  return diagnosis.waits.length > 0 ? (
    <section class="card">
      <h2>Waiting</h2>
      <Paged items={diagnosis.waits} size={8}>
        {(shown) =>
          shown.map(({ path, for: what, since }) => (
            <div class="way" key={`${path} ${what}`}>
              <p>
                <ResourceLink path={path} /> waits for {what}.{' '}
                {since && (
                  <span class="muted">
                    It began <Age time={since} />.
                  </span>
                )}
              </p>
              {isHooked(path) && (
                <button class="small" onClick={() => act({ kind: 'clear-hook', subject: path })}>
                  {LABELS['clear-hook']}
                </button>
              )}
            </div>
          ))
        }
      </Paged>
    </section>
  ) : null
}

/** What a person needs to know of a stack, the most urgent first. */
export function Situation({ view, act }: Props): VNode {
  const { summary, diagnosis, plan, outputs, drift, facts, description } = view
  const isExplained =
    diagnosis.state === 'AwaitingApproval' ? plan !== undefined : diagnosis.cause && diagnosis.state === 'Failed'
  const tone = toneOfStack(summary)
  const isCommand = (word: string): boolean => word.startsWith('kubectl heat approve ')
  const waysOut = diagnosis.waysOut.filter(({ commands }) => !(plan && commands.some(isCommand)))
  return (
    <>
      {plan && <WaitingPlan view={view} act={act} plan={plan} />}
      <RootCause view={view} />
      {!isExplained && (
        <section class={`card attention ${tone}`}>
          <h2>
            <Icon name={tone} /> {inWords(summary.status && tone === 'ok' ? summary.status : diagnosis.state)}
          </h2>
          <p class="lines">{diagnosis.summary}</p>
        </section>
      )}
      {drift.length > 0 && (
        <Notice tone="waiting">
          The cloud differs from the template. <Link href={stackUrl(summary, 'drift')}>See the drift</Link>
        </Notice>
      )}
      <Waits view={view} act={act} />
      {diagnosis.state !== 'Progressing' || diagnosis.cause ? (
        <WaysOut view={{ ...view, diagnosis: { ...diagnosis, waysOut } }} act={act} />
      ) : null}
      {outputs.length > 0 && (
        <section class="card">
          <h2>Outputs</h2>
          <Values
            values={outputs
              .slice(0, OUTPUTS_SHOWN)
              .map(({ key, text, error }) => [key, error ? `error: ${error}` : text])}
          />
          {outputs.length > OUTPUTS_SHOWN && (
            <Link href={stackUrl(summary, 'outputs')}>All {outputs.length} outputs</Link>
          )}
        </section>
      )}
      <section class="card">
        <h2>About</h2>
        {description && <p>{description}</p>}
        <Values values={facts} />
      </section>
    </>
  )
}
