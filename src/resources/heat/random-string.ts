import type { Random } from '../../runtime/clock.ts'
import type { PropertyProblem } from '../../engine/resource/resource-type.ts'
import { integer, listOf, type Properties, record, string } from '../../engine/resource/schema.ts'
import { isKnown, isList, reveal, Secret, type Term, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { localType } from '../common/define.ts'

const LOWERCASE = 'abcdefghijklmnopqrstuvwxyz'
const UPPERCASE = LOWERCASE.toUpperCase()
const DIGITS = '0123456789'
const CLASSES = new Map([
  ['lettersdigits', LOWERCASE + UPPERCASE + DIGITS],
  ['letters', LOWERCASE + UPPERCASE],
  ['lowercase', LOWERCASE],
  ['uppercase', UPPERCASE],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}ABCDEF`],
  ['octdigits', '01234567'],
])

const SIZE = { min: 1, max: 512 }
const minimum = integer('How many of these characters the string has at least.').default(1).range(SIZE)
const className = string('A class of characters.').oneOf(...CLASSES.keys())

const properties = {
  length: integer('How many characters the string has.').default(32).range(SIZE),
  sequence: className.hidden(),
  character_classes: listOf(
    'Named classes to draw characters from.',
    record('One class.', { class: className.default('lettersdigits'), min: minimum }),
  ).default([{ class: 'lettersdigits', min: 1 }]),
  character_sequences: listOf(
    'Further characters to draw from.',
    record('One set of characters.', { sequence: string('The characters.').required(), min: minimum }),
  ),
  salt: string('Change it to get a new string.'),
}
type Settings = Properties<typeof properties>

interface Pool {
  readonly characters: readonly string[]
  readonly min: number
}

function pools({ character_classes: classes, character_sequences: sequences = [] }: Settings): Pool[] {
  return [
    ...sequences.map(({ sequence, min }) => ({ characters: [...new Set(sequence)], min })),
    ...classes.map(({ class: name, min }) => ({ characters: [...new Set(CLASSES.get(name))], min })),
  ]
}

function generate(settings: Settings, random: Random): string {
  const drawn: string[] = []
  // Inserting each character at a random place shuffles the string as it grows.
  const draw = (from: readonly string[]): void => {
    drawn.splice(random.below(drawn.length + 1), 0, from[random.below(from.length)] ?? '')
  }
  const all = pools(settings)
  for (const { characters, min } of all) for (let i = 0; i < min; i++) draw(characters)
  const union = [...new Set(all.flatMap(({ characters }) => characters))]
  while (drawn.length < settings.length) draw(union)
  return drawn.join('')
}

function validate(settings: Settings, terms: TermDict): PropertyProblem[] {
  if (![...terms].every(([name, term]) => name === 'salt' || isKnown(term))) return []
  const all = pools(settings)
  if (all.length === 0) return [{ property: 'character_classes', message: 'there are no characters to draw from' }]
  if (all.some(({ characters }) => characters.length === 0)) {
    return [{ property: 'character_sequences', message: 'a sequence must have at least one character' }]
  }
  if (all.reduce((sum, { min }) => sum + min, 0) <= settings.length) return []
  return [{ property: 'length', message: 'the length is less than the sum of the classes\' and sequences\' "min"' }]
}

/** A `sequence` that names no class stays, so that its own constraint reports it. */
function sequenceAsClass(given: TermDict): TermDict {
  const sequence = given.get('sequence') ?? null
  const name = reveal(sequence)
  if (sequence !== UNKNOWN && !(typeof name === 'string' && CLASSES.has(name))) return given
  const written = given.get('character_classes') ?? []
  const classes = written instanceof Secret ? written.value : written
  const moved = new Map(given)
  moved.delete('sequence')
  const added = new Map<string, Term>([['class', sequence]])
  return isList(classes) ? moved.set('character_classes', [...classes, added]) : moved
}

export const randomString = localType({
  name: 'OS::Heat::RandomString',
  summary: 'A random string, such as a password. It is a secret, and stays the same until a property changes.',
  properties,
  attributes: { value: 'The string. `get_resource` gives it too.' },
  generated: true,
  translate: sequenceAsClass,
  validate,
  compute: (resource, random) => ({
    value: resource.data.get('value') ?? new Secret(generate(resource.properties, random)),
  }),
  physicalId: ({ physicalName }) => physicalName,
  attribute: ({ data }, name) => data.get(name) ?? null,
  reference: ({ data }) => data.get('value') ?? null,
})
