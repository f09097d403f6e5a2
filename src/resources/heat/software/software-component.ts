import { entries, items } from '../../../engine/resource/coerce.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { listOf, record, string } from '../../../engine/resource/schema.ts'
import { str } from '../../../hot/value/python.ts'
import { isKnown, reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import { localType } from '../../common/define.ts'
import { configProperties, storedConfig, validate } from './software-config.ts'

export const COMPONENT = 'component'

const properties = {
  configs: listOf(
    'What to run for each action.',
    record('One config.', {
      actions: listOf('The actions that it is for.', string('One action.'))
        .default(['CREATE', 'UPDATE'])
        .length({ min: 1 }),
      config: string('The script or other text.'),
      tool: string('The tool on the server that runs it, such as `script`.').required(),
    }),
  )
    .required()
    .length({ min: 1 }),
  inputs: configProperties.inputs,
  outputs: configProperties.outputs,
  options: configProperties.options,
}

/** The actions of each of a component's configs. */
export function actionsOf(configs: Term | undefined): string[][] {
  return (items(configs ?? []) ?? []).map((config) =>
    (items(entries(config)?.get('actions') ?? []) ?? []).filter(isKnown).map((action) => str(reveal(action))),
  )
}

function repeatedActions(terms: TermDict): PropertyProblem[] {
  const all = actionsOf(terms.get('configs')).flatMap((actions) => [...new Set(actions)])
  return new Set(all).size < all.length ? [{ property: 'configs', message: 'an action may have only one config' }] : []
}

function configsOf(terms: TermDict): Term[] {
  return (items(terms.get('configs') ?? []) ?? []).map(
    (config) => new Map([['config', null], ...(entries(config) ?? [])]),
  )
}

export const softwareComponent = localType({
  name: 'OS::Heat::SoftwareComponent',
  summary: "A config for each action in a piece of software's life, for one deployment to run.",
  properties,
  attributes: { ...storedConfig.attributes, configs: 'The configs.' },
  onlyInStack: true,
  validate: (given, terms) => [...validate(given, terms), ...repeatedActions(terms)],
  compute: ({ terms }) => ({ config: new Map([['configs', configsOf(terms)]]), group: COMPONENT }),
  attribute(resource, name) {
    if (name === 'configs') return configsOf(resource.terms)
    return name === 'show' ? storedConfig.attribute(resource, name) : null
  },
})
