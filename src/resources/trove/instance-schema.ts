import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, ChangeMethod, PropertyProblem } from '../../engine/resource/resource-type.ts'
import { integer, listOf, type Properties, record, reference, string } from '../../engine/resource/schema.ts'
import { isDict, isKnown, isList, reveal, type Term, type TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { networkProblems, networks } from './networks.ts'

const USER_TEXT = String.raw`[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\s]*[a-zA-Z0-9_]+`

const database = {
  name: string('Its name.')
    .required()
    .length({ max: 64 })
    .pattern(String.raw`[a-zA-Z0-9_\-]+[a-zA-Z0-9_@?#\s\-]*[a-zA-Z0-9_\-]+`),
  character_set: string('Its character set. Trove cannot change it.').default('utf8'),
  collate: string('Its collation. Trove cannot change it.').default('utf8_general_ci'),
}

const user = {
  name: string('Its name.').required().length({ max: 16 }).pattern(USER_TEXT),
  password: string('Its password.').required().pattern(USER_TEXT).secret(),
  host: string('The address from which it may connect, or % for any.').default('%'),
  databases: listOf('The databases that it may use.', string('A name from "databases".')).required().length({ min: 1 }),
}

export const properties = {
  name: string('Defaults to a name made from the stack and the resource.').length({ max: 255 }).updatable(),
  flavor: reference('trove.flavor', 'Its flavor. A change restarts the database.').required().updatable().sentAs(false),
  size: integer('The size of its volume in GiB. It can only grow.')
    .required()
    .range({ min: 1, max: 150 })
    .updatable()
    .sentAs(false),
  datastore_type: string("The database engine, such as mysql. By default, the cloud's choice.")
    .length({ max: 255 })
    .sentAs(false),
  datastore_version: string("The engine's version. By default, the cloud's choice.").length({ max: 255 }).sentAs(false),
  networks,
  databases: listOf(
    'Its databases. Taking one out of this list drops it, with its data. Others are left alone.',
    record('A database.', database),
  )
    .default([])
    .updatable()
    .sentAs(false),
  users: listOf('Its users. Taking one out of this list deletes it. Others are left alone.', record('A user.', user))
    .default([])
    .updatable()
    .sentAs(false),
  availability_zone: string('Its availability zone.'),
  restore_point: string('The id of a backup to fill it from.').sentAs(false),
  replica_of: string('The id of the instance to replicate.'),
  replica_count: integer('How many replicas to make. The resource owns them all, and its id is that of the last.'),
}

export type InstanceSchema = typeof properties
export type InstanceProperties = Properties<InstanceSchema>
export type InstanceContext = ResourceContext<Cloud, InstanceSchema>
export type User = Properties<typeof user>

export function accountOf({ name, host }: Pick<User, 'name' | 'host'>): string {
  return `${name}@${host}`
}

function repeated(property: string, names: readonly string[]): PropertyProblem[] {
  const name = names.find((each, index) => names.indexOf(each) !== index)
  return problemIf(name, property, `"${name}" is listed twice.`)
}

export function validate(given: Partial<InstanceProperties>, terms: TermDict): PropertyProblem[] {
  const { databases, users = [], replica_of, replica_count = 1, datastore_version } = given
  const names = databases?.map(({ name }) => name)
  const unlisted = users.flatMap((each) => each.databases).find((name) => names && !names.includes(name))
  return [
    ...networkProblems('networks', given.networks),
    ...repeated('databases', names ?? []),
    ...repeated('users', users.map(accountOf)),
    ...problemIf(unlisted, 'users', `The database "${unlisted}" is not in "databases".`),
    ...problemIf(
      datastore_version && !isGiven(terms.get('datastore_type')),
      'datastore_version',
      '"datastore_version" needs "datastore_type".',
    ),
    ...problemIf(
      replica_count > 1 && !isGiven(terms.get('replica_of')),
      'replica_count',
      '"replica_count" needs "replica_of".',
    ),
    ...problemIf(
      replica_of && (names?.length || users.length),
      'replica_of',
      'A replica has the databases and users of its source, and can have none of its own.',
    ),
  ]
}

/** The names that a list of databases is sure to have, although parts of it are not known yet. */
function knownNames(databases: Term): unknown[] {
  const names = (isList(databases) ? databases : []).map((each) => (isDict(each) ? (each.get('name') ?? null) : null))
  return names.filter(isKnown).map(reveal)
}

export function classify({ before, after, unknown }: Change<InstanceSchema>): ChangeMethod | undefined {
  if (after.size < before.size) {
    return { action: 'refuse', because: ['size'], message: `Trove cannot shrink a volume below ${before.size} GiB` }
  }
  const altered = after.databases.find(({ name, character_set, collate }) =>
    before.databases.some(
      (old) => old.name === name && (old.character_set !== character_set || old.collate !== collate),
    ),
  )
  if (altered) {
    const message = `Trove cannot change the character set or the collation of the database "${altered.name}"`
    return { action: 'refuse', because: ['databases'], message }
  }
  const open = unknown?.get('databases')
  const kept = open === undefined ? after.databases.map(({ name }) => name) : knownNames(open)
  const dropped = before.databases.map(({ name }) => name).filter((name) => !kept.includes(name))
  if (dropped.length > 0) {
    const destroys = `the database${dropped.length > 1 ? 's' : ''} ${dropped.join(', ')}`
    return { action: 'update', destroys, losesData: true, irreversible: ['databases'] }
  }
  return after.size > before.size ? { action: 'update', irreversible: ['size'] } : undefined
}
