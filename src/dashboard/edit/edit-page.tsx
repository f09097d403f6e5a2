import type { VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import { Link, useLocation } from 'wouter-preact'
import type { Draft } from '../../cli/dashboard/drafts/draft.ts'
import type { ParameterForm } from '../../cli/dashboard/drafts/parameter-form.ts'
import { feed } from '../data/feed.ts'
import { useStore } from '../data/store.ts'
import { type InputOf, type OutputOf, useTask } from '../data/tasks.ts'
import { type StackName, stackUrl, useParameter, useTitle } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { Loaded, Loading, Notice } from '../parts/states.tsx'
import { ParameterFields } from './parameter-fields.tsx'
import { Review } from './review.tsx'
import { type FormValues, SettingsFields } from './settings-fields.tsx'
import { type Cursor, SourceEditor } from './source-editor.tsx'
import { type Sources, toBase64, withFiles, withText } from './sources.ts'
import { useCheck } from './use-check.ts'
import { useLeaveWarning } from './use-leave-warning.ts'

const FIRST_TEXT = `heat_template_version: 2021-04-16

parameters:
  cidr:
    type: string
    label: Address range
    default: 10.0.0.0/24

resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: {get_param: cidr}
`

const DEFAULT_SETTINGS = { cloudSecret: '', cloud: '', region: '', timeout: '60m', rollbackOnFailure: false }

type Stack = OutputOf<'openDraft'>

function firstSources(stack: Stack | undefined): Sources {
  const template = stack?.template.path ?? 'template.yaml'
  const sources: Sources = {
    template,
    environments: [],
    chosenUrls: [],
    removedEnvironments: [],
    files: new Map(),
    folder: new Map(),
    loads: 0,
  }
  return stack ? sources : withText(sources, template, FIRST_TEXT)
}

/** An emptied field drops the value that it showed. A hidden value is not shown, so it stays. */
function parametersOf(
  typed: ReadonlyMap<string, string | null>,
  form: ParameterForm | undefined,
  stack: Stack | undefined,
): Pick<Draft, 'parameters' | 'clearedParameters'> {
  const fields = new Map(form?.fields.map((field) => [field.name, field]))
  const [parameters, clearedParameters]: [[string, string][], string[]] = [[], []]
  for (const [name, text] of typed) {
    const field = fields.get(name)
    if (text !== null && field) parameters.push([name, text])
    if (text === null && stack?.parameters.includes(name) && (!field || field.current !== undefined))
      clearedParameters.push(name)
  }
  return { parameters, clearedParameters }
}

function EditPage({ target, stack }: { readonly target: StackName; readonly stack?: Stack }): VNode {
  const [, navigate] = useLocation()
  const [[file], [line]] = [useParameter('file'), useParameter('line')]
  const initial = useMemo(
    () => ({ sources: firstSources(stack), values: { ...target, ...(stack?.settings ?? DEFAULT_SETTINGS) } }),
    [],
  )
  const [sources, setSources] = useState(initial.sources)
  const [values, setValues] = useState<FormValues>(initial.values)
  const [typed, setTyped] = useState<ReadonlyMap<string, string | null>>(new Map())
  const [cursor, setCursor] = useState<Cursor>({
    path: file,
    place: Number(line) >= 1 ? { line: Math.floor(Number(line)) } : undefined,
  })
  const [reviewed, setReviewed] = useState<InputOf<'planDraft'>>()
  const [form, setForm] = useState<ParameterForm>()
  const [wantsPlan, setWantsPlan] = useState(false)
  useLeaveWarning(sources !== initial.sources || typed.size > 0)

  const files = useMemo(
    () => [...sources.files].map(([path, bytes]) => ({ path, base64: toBase64(bytes) })),
    [sources.files],
  )
  const draft: Draft = {
    ...target,
    base: stack?.base,
    template: sources.template,
    environments: [...sources.environments],
    chosenUrls: [...sources.chosenUrls],
    removedEnvironments: [...sources.removedEnvironments],
    files,
    ...parametersOf(typed, form, stack),
  }
  const { check, isCurrent } = useCheck(draft, sources.folder, (found) => setSources((old) => withFiles(old, found)))
  // Which of the typed values are sent depends on the form.
  useEffect(() => setForm(check?.form), [check?.form])
  // Until the check is done, the draft may lack files from a folder or the web.
  const isComplete = isCurrent && form === check?.form
  useEffect(() => {
    if (!wantsPlan || !isComplete) return
    const { namespace, name, ...settings } = values
    setReviewed({ ...draft, namespace, name, settings })
    setWantsPlan(false)
  }, [wantsPlan, isComplete])

  const review = (event: Event): void => {
    event.preventDefault()
    setWantsPlan(true)
  }
  const title = stack ? `Update ${target.name}` : 'Create a stack'
  useTitle(title)
  return (
    <div class="page">
      <div class="heading">
        <h1>{title}</h1>
        <span class="grow" />
        <Link class="button" href={stack ? stackUrl(target) : '/'}>
          Discard
        </Link>
        <button class="primary" form="settings">
          {wantsPlan && <Icon name="working" />}
          {stack?.managedBy ? 'Show the plan and the manifest' : 'Show the plan'}
        </button>
      </div>
      {stack?.managedBy && (
        <Notice tone="idle">
          {stack.managedBy} manages this stack, so nothing here changes it. You get the plan, and a manifest to commit.
        </Notice>
      )}
      <div class="split">
        <div class="column">
          <SourceEditor
            sources={sources}
            change={setSources}
            stack={stack}
            cursor={cursor}
            check={check}
            isCurrent={isCurrent}
            show={(path, at) => setCursor({ path, place: at === undefined ? undefined : { line: at } })}
          />
        </div>
        <form id="settings" class="column side" onSubmit={review}>
          <section class="card">
            <h2>Stack</h2>
            <SettingsFields
              values={values}
              isNew={!stack}
              needsCredentials={Boolean(stack?.settings.cloudSecret)}
              onChange={(change) => setValues((old) => ({ ...old, ...change }))}
            />
          </section>
          <section class="card">
            <h2>Parameters</h2>
            {check?.form ? (
              <ParameterFields
                form={check.form}
                values={typed}
                onChange={(name, value) => setTyped((old) => new Map(old).set(name, value))}
              />
            ) : (
              <p class="muted">They appear once the template can be read.</p>
            )}
          </section>
        </form>
      </div>
      {reviewed && (
        <Review
          draft={reviewed}
          managedBy={stack?.managedBy}
          onClose={() => setReviewed(undefined)}
          onApplied={() => navigate(stackUrl(reviewed))}
        />
      )}
    </div>
  )
}

export function CreatePage(): VNode {
  const { state } = useStore(feed)
  return state ? <EditPage target={{ namespace: state.namespace, name: '' }} /> : <Loading />
}

export function UpdatePage(target: StackName): VNode {
  return (
    <Loaded page query={useTask('openDraft', target)}>
      {(stack) => <EditPage target={target} stack={stack} />}
    </Loaded>
  )
}
