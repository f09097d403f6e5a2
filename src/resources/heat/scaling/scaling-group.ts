import { items } from '../../../engine/resource/coerce.ts'
import type { Expanding, Expansion, Nested } from '../../../engine/resource/expansion.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import type { Member } from '../../../hot/core/definition.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { equal, isKnown, reveal, type Term, type TermDict } from '../../../hot/value/value.ts'
import { inBatches, rollingBatches, type RollingPolicy, type BatchSchedule } from '../groups/group-batches.ts'
import { type GroupState, groupStateIn } from './scaling-data.ts'
import { memberName, nextGroupState, type Sizing, withOldestReplaced } from './member-list.ts'

/** What sets one kind of scaling group apart from the others. */
export interface ScalingGroupSpec {
  readonly sizing: Sizing
  /** The properties that decide the size. */
  readonly sizedBy: readonly string[]
  /** What a new member is made from. */
  readonly memberDefinition: Term
  /** The property that the member definition comes from. */
  readonly source: string
  /** Without a rolling update policy, members keep the definition that they were created from. */
  readonly rolling: RollingPolicy | undefined
  /** Members that a rolling update adds to keep enough in service stay, and as many of the oldest go. */
  readonly keepsAdded?: boolean
  /** The member, then any resources that come and go with it. */
  build(name: string, memberDefinition: Term): readonly Member[]
  /** Resources that all members need. */
  readonly shared?: readonly Member[]
}

function same(a: Term | undefined, b: Term): boolean {
  return a !== undefined && isKnown(b) && equal(reveal(a), reveal(b))
}

/** Earlier member definitions, each with the members that keep it. */
function outdatedDefinitions(
  { previous }: Expanding,
  spec: ScalingGroupSpec,
  members: readonly string[],
): [Term, string[]][] {
  const last = previous?.data.get('blueprint')
  if (!previous || last === undefined) return []
  const earlier = (items(previous.data.get('outdated') ?? []) ?? []).map((pair): [Term, string[]] => {
    const [memberDefinition = null, names = []] = items(pair) ?? []
    return [memberDefinition, (items(names) ?? []).filter((name) => typeof name === 'string')]
  })
  if (!same(last, spec.memberDefinition)) {
    if (spec.rolling) return []
    const older = new Set(earlier.flatMap(([, names]) => names))
    earlier.push([last, groupStateIn(previous.data)?.members.filter((name) => !older.has(name)) ?? []])
  }
  const healthy = new Set(previous.members.filter(({ failed }) => !failed).map(({ name }) => name))
  const staying = new Set(members.filter((name) => healthy.has(name)))
  return earlier
    .map(([memberDefinition, names]): [Term, string[]] => [memberDefinition, names.filter((name) => staying.has(name))])
    .filter(([, names]) => names.length > 0)
}

function definitionChanged({ previous, terms }: Expanding, { source, memberDefinition }: ScalingGroupSpec): boolean {
  if (!previous || previous.undoing) return true
  const applied = same(previous.terms.get(source) ?? null, terms.get(source) ?? null)
  return !applied || !same(previous.data.get('blueprint'), memberDefinition)
}

/** The oldest members change first. New ones that a signal asks for come all at once. */
function schedule(group: Expanding, spec: ScalingGroupSpec, members: readonly string[]): BatchSchedule | undefined {
  const { previous, definition } = group
  if (!previous?.created || !spec.rolling) return undefined
  const known = new Set([...members, ...(groupStateIn(previous.data)?.members ?? [])])
  const serving = new Set(previous.members.flatMap(({ name, failed }) => (failed || !known.has(name) ? [] : [name])))
  if (!definitionChanged(group, spec)) {
    // A member's template file or environment may have changed, which the group's own properties do not show.
    const existing = members.filter((name) => serving.has(name))
    return inBatches(existing, spec.rolling)
  }
  let temporaries = 0
  return rollingBatches(members.toReversed(), serving, spec.rolling, () =>
    memberName(definition.name, `spare ${temporaries++}`),
  )
}

/** Only the first expansion of a new member definition replaces members, so that a restart or a retry replaces no more. */
function withAddedKept(group: Expanding, spec: ScalingGroupSpec, state: GroupState): GroupState {
  const { previous, definition } = group
  const { keepsAdded, memberDefinition } = spec
  if (!keepsAdded || previous?.undoing || same(previous?.data.get('blueprint'), memberDefinition)) return state
  return withOldestReplaced(definition.name, state, schedule(group, spec, state.members)?.temporary.length ?? 0)
}

export function expandScalingGroup(group: Expanding, spec: ScalingGroupSpec): Expansion {
  const { parent, definition, identity, terms } = group
  const { memberDefinition, shared = [] } = spec
  const { groupState: sized, unsampled } = nextGroupState(group, spec.sizing)
  const groupState = withAddedKept(group, spec, sized)
  const old = outdatedDefinitions(group, spec, groupState.members)
  const oldOf = new Map(old.flatMap(([earlier, names]) => names.map((name) => [name, earlier] as const)))
  const { batches = [], temporary = [] } = schedule(group, spec, groupState.members) ?? {}
  const built = new Map(
    [...groupState.members, ...temporary].map((name) => [name, spec.build(name, oldOf.get(name) ?? memberDefinition)]),
  )
  const withCompanionResources = (names: readonly string[]): string[] =>
    names.flatMap((member) => built.get(member) ?? []).map(({ name }) => name)
  const first =
    shared.length > 0 && batches.length > 0 ? [{ members: shared.map(({ name }) => name), pauseMillis: 0 }] : []
  const buildable = [...built.values()].every((resources) => resources.length > 0)
  return {
    stack: parent.assemble(definition, [...shared, ...[...built.values()].flat()], identity),
    batches: [...first, ...batches.map((batch) => ({ ...batch, members: withCompanionResources(batch.members) }))],
    temporary: withCompanionResources(temporary),
    unsampled,
    startsEmpty: groupState.members.length === 0,
    data: new Map(Object.entries({ roster: fromPlain(groupState), blueprint: memberDefinition, outdated: old })),
    undecided: !buildable || spec.sizedBy.some((name) => !isKnown(terms.get(name) ?? null)),
  }
}

/** Oldest first, and without the resources that only accompany them. */
export function scaledMembers({ expansion }: Nested): readonly string[] {
  return (groupStateIn(expansion.data)?.members ?? []).filter((name) => expansion.stack.resources.has(name))
}

/** The rules between a group's least, greatest and desired size, whatever it calls them. */
export function sizeProblems(terms: TermDict, names: readonly [string, string, string]): PropertyProblem[] {
  const [min, max, desired] = names.map((name) => {
    const size = reveal(terms.get(name) ?? null)
    return typeof size === 'bigint' ? size : undefined
  })
  const [least, greatest, wanted] = names
  if (min !== undefined && min < 0n) return [{ property: least, message: `${least} cannot be negative` }]
  if (min !== undefined && max !== undefined && max < min) {
    return [{ property: least, message: `${least} cannot be greater than ${greatest}` }]
  }
  const outside = desired !== undefined && (desired < (min ?? 0n) || desired > (max ?? desired))
  return outside ? [{ property: wanted, message: `${wanted} must be between ${least} and ${greatest}` }] : []
}
