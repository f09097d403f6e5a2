import type { JSX, VNode } from 'preact'
import { useId } from 'preact/hooks'
import type { ParameterField, ParameterForm } from '../../cli/dashboard/drafts/parameter-form.ts'
import { Notice } from '../parts/states.tsx'

const KINDS = {
  string: '',
  number: 'A number.',
  boolean: '',
  json: 'JSON.',
  comma_delimited_list: 'A list, with commas between its items.',
}

interface FieldProps {
  readonly field: ParameterField
  /** Null if it is left to what applies without it. */
  readonly value: string | null
  readonly onChange: (value: string | null) => void
}

function Control({ field, value: given, onChange, id }: FieldProps & { readonly id: string }): VNode {
  const { type, hidden, fallback, error, name } = field
  const value = given ?? ''
  const placeholder = given === '' ? 'empty' : fallback && `${fallback.text || 'empty'} (${fallback.from})`
  const common = {
    id,
    value,
    'aria-describedby': `${id}-help`,
    'aria-invalid': error !== undefined,
    'aria-required': !fallback,
    onInput: (event: JSX.TargetedEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>): void =>
      onChange(event.currentTarget.value || null),
  }
  const choices = field.choices ?? (type === 'boolean' && !hidden ? ['true', 'false'] : undefined)
  if (choices) {
    return (
      <select {...common}>
        <option value="">{placeholder ?? 'Choose…'}</option>
        {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
          <option value={choice}>{choice}</option>
        ))}
      </select>
    )
  }
  if (type === 'number' && !hidden)
    return <input {...common} inputMode="decimal" placeholder={placeholder} autocomplete="off" />
  // An input would drop the line breaks of a pasted key or script.
  const allowsEnter = type === 'json' || value.includes('\n')
  const submit = (event: JSX.TargetedKeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.key !== 'Enter' || event.shiftKey || allowsEnter) return
    event.preventDefault()
    event.currentTarget.form?.requestSubmit()
  }
  return (
    <textarea
      {...common}
      key={name}
      class={hidden ? 'secret' : undefined}
      rows={allowsEnter ? 3 : 1}
      placeholder={placeholder}
      autocomplete="off"
      spellcheck={false}
      onKeyDown={submit}
    />
  )
}

function Field(props: FieldProps): VNode {
  const { name, label, description, type, hidden, immutable, constraints, fallback, error } = props.field
  const { value, onChange } = props
  const id = useId()
  const mayBeEmpty =
    (type === 'string' || type === 'comma_delimited_list') && (props.field.choices?.includes('') ?? true)
  const help = [
    description?.trim(),
    KINDS[type],
    hidden && 'It is kept in a Secret.',
    immutable && 'It cannot be changed later.',
  ]
  return (
    <div class="field">
      <span>
        <label for={id}>{label ?? name}</label> {label && <code class="muted">{name}</code>}{' '}
        {!fallback && <span class="tag working">Required</span>}
        {mayBeEmpty && !value && (value === '' || fallback?.text !== '') && (
          <button
            type="button"
            class="link"
            aria-label={`${value === null ? 'Set to empty' : 'Unset'}: ${name}`}
            onClick={() => onChange(value === null ? '' : null)}
          >
            {value === null ? 'Set to empty' : 'Unset'}
          </button>
        )}
      </span>
      <Control {...props} id={id} />
      <div id={`${id}-help`}>
        {error !== undefined && <small class="cost">{error}</small>}
        <small class="muted">
          {help.filter(Boolean).join(' ')} {constraints.length > 0 && `(${constraints.join('; ')})`}
        </small>
      </div>
    </div>
  )
}

interface FormProps {
  readonly form: ParameterForm
  /** What has been typed. Null is for a field that has been emptied, or a value that is dropped. */
  readonly values: ReadonlyMap<string, string | null>
  readonly onChange: (name: string, value: string | null) => void
}

export function ParameterFields({ form: { groups, fields, undeclared }, values, onChange }: FormProps): VNode {
  const byName = new Map(fields.map((field) => [field.name, field]))
  const grouped = new Set(groups.flatMap(({ parameters }) => parameters))
  const rest = {
    label: groups.length > 0 ? 'Other parameters' : undefined,
    description: undefined,
    parameters: [...byName.keys()].filter((name) => !grouped.has(name)),
  }
  return (
    <>
      {fields.length === 0 && <p class="muted">The template has none.</p>}
      {undeclared
        .filter((name) => values.get(name) !== null)
        .map((name) => (
          <Notice tone="waiting">
            The stack has a value for <b>{name}</b>, which this template lacks.{' '}
            <button type="button" class="link" onClick={() => onChange(name, null)}>
              Drop the value
            </button>
          </Notice>
        ))}
      {[...groups, rest]
        .filter(({ parameters }) => parameters.length > 0)
        .map(({ label, description, parameters }) => (
          <fieldset>
            {label && <legend>{label}</legend>}
            {description && <p class="muted">{description}</p>}
            {parameters
              .flatMap((name) => byName.get(name) ?? [])
              .map((field) => (
                <Field
                  key={field.name}
                  field={field}
                  value={(values.has(field.name) ? values.get(field.name) : field.current) ?? null}
                  onChange={(value) => onChange(field.name, value)}
                />
              ))}
          </fieldset>
        ))}
    </>
  )
}
