import { entries, isEmpty, items, surface } from '../../../engine/resource/coerce.ts'
import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceData, PeerResource } from '../../../engine/resource/context.ts'
import { str } from '../../../hot/value/python.ts'
import { quote } from '../../../hot/value/quote.ts'
import { reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import { storedConfig } from './software-config.ts'
import { nameField } from '../../common/agent-metadata.ts'
import { resourceName } from '../../common/resource-name.ts'

type Deployment = Pick<ResourceData, 'terms' | 'physicalName' | 'path' | 'stack' | 'address'>

export function fieldsOf(list: Term | undefined): TermDict[] {
  return (items(list ?? []) ?? []).flatMap((item) => entries(item) ?? [])
}

/** A config as its `show` attribute gives it. Undefined for anything that is no config. */
export function shownConfig(peer: PeerResource | undefined): TermDict | undefined {
  return peer?.data.has('config') ? entries(storedConfig.attribute(peer, 'show')) : undefined
}

function input(name: string, value: Term, description?: string): TermDict {
  const described = description === undefined ? [] : [['description', description] as const]
  return new Map<string, Term>([['name', name], ...described, ['type', 'String'], ['value', value]])
}

/** The config's inputs with their values, and then the values that it does not declare. */
export function givenInputs(config: TermDict, values: Term | undefined): TermDict[] {
  const given = entries(values ?? new Map()) ?? new Map<string, Term>()
  const declared = fieldsOf(config.get('inputs')).map((fields) => {
    const value = given.has(nameField(fields)) ? given.get(nameField(fields)) : fields.get('default')
    return new Map(fields).set('value', value ?? null)
  })
  const names = new Set(declared.map(nameField))
  return [...declared, ...[...given].filter(([name]) => !names.has(name)).map(([name, value]) => input(name, value))]
}

/**
 * heat-config-notify uses `deploy_signal_id` whenever there is one, so a URL also stands in for the transports that
 * would have it log in to Keystone.
 */
function standardInputs(deployment: Deployment, action: string): TermDict[] {
  const { terms, stack, address } = deployment
  const transport = terms.get('signal_transport') ?? null
  const always = [
    input('deploy_server_id', terms.get('server') ?? null, 'The server that runs this deployment.'),
    input('deploy_action', action, 'The action that it runs for.'),
    input('deploy_stack_id', `${stack.name}/${stack.id}`, 'The stack that it belongs to.'),
    input('deploy_resource_name', resourceName(deployment), 'Its name in the template.'),
    input('deploy_signal_transport', transport, 'How it reports its outcome.'),
  ]
  if (reveal(transport) === 'NO_SIGNAL' || !address) return always
  return [
    ...always,
    input('deploy_signal_id', address.url, 'The URL to report its outcome to.'),
    input('deploy_signal_verb', reveal(transport) === 'TEMP_URL_SIGNAL' ? 'PUT' : 'POST', 'The method to report with.'),
  ]
}

/** Puts the inputs' values in place of each `{get_input: name}`. */
function substituted(content: Term, terms: TermDict, inputs: readonly TermDict[]): Term {
  const key = str(reveal(terms.get('input_key') ?? null))
  const strict = reveal(terms.get('input_values_validate') ?? null) === 'STRICT'
  const values = new Map<string, Term>(inputs.map((fields) => [nameField(fields), fields.get('value') ?? null]))
  const walk = (term: Term): Term => {
    const dict = entries(term)
    if (!dict) return items(term)?.map(walk) ?? term
    const argument: Term = (dict.size === 1 ? dict.get(key) : null) ?? null
    const name = surface(argument)
    if (typeof name !== 'string') return new Map([...dict].map(([field, item]) => [field, walk(item)]))
    if (values.has(name) || !strict) return values.get(name) ?? null
    throw new Failure('Template', `the config asks for the input ${quote(argument)}, which has no value`, {
      property: 'input_values',
    })
  }
  return walk(content)
}

/** What the guest's agent is given for one action, but for its id and time. */
export function deriveConfig(deployment: Deployment, config: TermDict, action: string): TermDict {
  const { terms, physicalName } = deployment
  const structured = terms.has('input_key')
  const inputs = [...givenInputs(config, terms.get('input_values')), ...standardInputs(deployment, action)]
  const content = config.get('config') ?? null
  const derived = structured ? substituted(content, terms, inputs) : content
  const first = (...choices: (Term | undefined)[]): Term =>
    choices.find((term) => !isEmpty(term)) ?? choices.at(-1) ?? null
  return new Map<string, Term>([
    ['name', first(terms.get('name'), config.get('name'), physicalName)],
    ['group', first(config.get('group'), 'Heat::Ungrouped')],
    ['config', first(derived, structured ? new Map() : '')],
    ['inputs', inputs],
    ['outputs', config.get('outputs') ?? []],
    ['options', config.get('options') ?? null],
  ])
}
