import { mismatch } from '../../engine/resource/coerce.ts'
import { anything, type PropertySpec, string } from '../../engine/resource/schema.ts'
import { localType } from '../common/define.ts'

const KINDS = new Map<string, PropertySpec['type']>([
  ['string', 'string'],
  ['number', 'number'],
  ['comma_delimited_list', 'list'],
  ['json', 'map'],
  ['boolean', 'boolean'],
])

export const value = localType({
  name: 'OS::Heat::Value',
  summary: 'Gives a name to a value, so that it is written once.',
  properties: {
    value: anything('The value.').required().updatable(),
    type: string('Checks that the value could be read as this type. It is not converted.')
      .oneOf(...KINDS.keys())
      .updatable(),
  },
  attributes: { value: 'The value.' },
  validate({ type }, terms) {
    const message = mismatch(KINDS.get(type ?? '') ?? 'any', terms.get('value') ?? null)
    return message ? [{ property: 'value', message }] : []
  },
  physicalId: ({ physicalName }) => physicalName,
  attribute: ({ terms }, name) => (name === 'value' ? (terms.get('value') ?? null) : null),
})
