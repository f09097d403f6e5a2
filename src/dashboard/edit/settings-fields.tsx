import type { JSX, VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { Settings } from '../../cli/dashboard/drafts/submit.ts'
import { feed } from '../data/feed.ts'
import { useStore } from '../data/store.ts'
import { useTask } from '../data/tasks.ts'
import type { StackName } from '../data/urls.ts'

export type FormValues = StackName & Settings

interface Props {
  readonly values: FormValues
  readonly isNew: boolean
  /** A stack that has credentials cannot do without. */
  readonly needsCredentials: boolean
  readonly onChange: (change: Partial<FormValues>) => void
}

export function SettingsFields({ values, isNew, needsCredentials, onChange }: Props): VNode {
  const { namespace, cloudSecret } = values
  const { stacks } = useStore(feed)
  const secrets = useTask('credentials', { namespace }).data
  const isChosen = useRef(!isNew)
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    // The answer may come just as the person begins to type there.
    if (secrets && !isChosen.current && document.activeElement !== input.current)
      onChange({ cloudSecret: secrets.length === 1 ? secrets[0]?.name : '' })
  }, [secrets])

  const field = (
    key: Exclude<keyof FormValues, 'rollbackOnFailure'>,
    label: string,
    more: JSX.InputHTMLAttributes<HTMLInputElement>,
    suggestions: Iterable<string> = [],
  ): VNode => (
    <label class="field">
      <span>{label}</span>
      <input
        {...more}
        value={values[key]}
        list={`suggested-${key}`}
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => onChange({ [key]: event.currentTarget.value.trim() })}
      />
      <datalist id={`suggested-${key}`}>
        {[...new Set(suggestions)].map((each) => (
          <option value={each} />
        ))}
      </datalist>
    </label>
  )
  const clouds = secrets?.find(({ name }) => name === cloudSecret)?.clouds ?? []
  const hasCloud = cloudSecret !== ''
  return (
    <div class="fields">
      {isNew && field('name', 'Name', { required: true, autofocus: true })}
      {isNew &&
        field(
          'namespace',
          'Namespace',
          { required: true },
          stacks.values().map((stack) => stack.namespace),
        )}
      {field(
        'cloudSecret',
        'Secret with credentials',
        { required: needsCredentials, placeholder: 'None', ref: input, onChange: () => (isChosen.current = true) },
        secrets?.map(({ name }) => name),
      )}
      {field(
        'cloud',
        'Cloud in its clouds.yaml',
        { disabled: !hasCloud, required: clouds.length > 1, placeholder: clouds.length > 1 ? 'Choose…' : clouds[0] },
        clouds,
      )}
      {field('region', 'Region', { disabled: !hasCloud, placeholder: 'That of the credentials' })}
      {field('timeout', 'Time-out', { required: true, title: 'Minutes, or a duration such as 90s or 1h30m' })}
      <label class="line">
        <input
          type="checkbox"
          checked={values.rollbackOnFailure}
          onChange={(event) => onChange({ rollbackOnFailure: event.currentTarget.checked })}
        />
        Roll back on failure
      </label>
    </div>
  )
}
