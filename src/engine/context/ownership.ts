import { isReady } from '../machine/instance-phase.ts'
import { type Instance, mentions } from '../machine/instance.ts'
import { requiredKeys } from '../machine/requirements.ts'
import { Forbidden } from '../model/failure.ts'
import { formatMarker, isRetentionNote, marksSamePath, memberTag, parseMarker, retentionNote } from '../model/marker.ts'
import { nameOf } from '../model/path.ts'
import type { Markers, ObjectType } from '../resource/resource-type.ts'
import { rethrowIfInterrupted } from './interruptions.ts'
import { otherOwnersOf } from './other-owners.ts'
import { type CloudContext, resourceContext } from './resource-context.ts'
import { objectTypeOf, type StackContext } from './stack-context.ts'

/** How many markers are read to learn whether the whole stack has been claimed. */
const CLAIM_SAMPLE = 3

type Stack = Pick<StackContext, 'state' | 'catalogue' | 'digest'>

/** The marker that an instance's object should carry now. */
export function markerOf({ state, catalogue, digest }: Stack, instance: Instance): string {
  const members: string[] = []
  for (let member = instance, group; (group = state.byKey(member.parent)); member = group) {
    const type = catalogue.types.get(group.type)
    if (type?.kind === 'composite' && type.scales) members.unshift(memberTag(digest, group.path, nameOf(member.path)))
  }
  return formatMarker(instance.key, digest, instance.path, state.record.holder ?? state.record.salt) + members.join('')
}

/** Undefined for an instance that has no object of its own. */
export function ownedTypeOf(
  { catalogue }: Pick<StackContext, 'catalogue'>,
  instance: Instance,
): ObjectType | undefined {
  const type = catalogue.types.get(instance.type)
  return type?.kind === 'object' && instance.ownership !== 'external' && instance.id !== '' ? type : undefined
}

export function markersOf(context: Pick<StackContext, 'catalogue'>, instance: Instance): Markers | undefined {
  return ownedTypeOf(context, instance)?.markers
}

/** Any stack's marker. An owner record overrides the one on the object. */
export async function readMarker(context: CloudContext, instance: Instance): Promise<string | undefined> {
  const { markers, ownerRecord } = ownedTypeOf(context, instance) ?? {}
  const recorded = ownerRecord && (await ownerRecord.read(resourceContext(context, instance)))
  return recorded ?? markers?.read(resourceContext(context, instance))
}

/** The instance that first had an object, of those that have passed it on by adoption within this stack. */
function originOf(stack: Stack, instance: Instance, sharing: readonly Instance[]): Instance {
  const { formerMarker } = instance
  if (formerMarker === undefined) return instance
  const others = sharing.filter(({ key }) => key !== instance.key)
  const giver = others.find((each) => [each.key, each.marker, markerOf(stack, each)].includes(formerMarker))
  return giver ? originOf(stack, giver, others) : instance
}

/** Whether this state put the marker on the instance's object, or found it there when it took the object over. */
export function isOwnMarker(stack: Stack, instance: Instance, marker: string): boolean {
  const sharing = stack.state.withId(instance.id)
  const origin = originOf(stack, instance, sharing)
  // Adopting an object back from the stack that took it does not make it the old path's again.
  const related = sharing.filter(
    (each) =>
      each.ownership === 'own' || each.formerMarker === undefined || originOf(stack, each, sharing).key === origin.key,
  )
  return [instance, ...related].some((each) => {
    const wanted = markerOf(stack, each)
    // Once the object has carried this stack's marker, the former one means that its former owner has it back.
    if ([each.key, each.marker ?? each.formerMarker, wanted, ...(each.earlierMarkers ?? [])].includes(marker))
      return true
    // A backup does not know who claimed an earlier copy of it.
    return (
      each.restored === true && parseMarker(marker).key === each.key && marksSamePath(marker, each.marker ?? wanted)
    )
  })
}

/** As `isOwnMarker`. State in format 1 does not say which key was on an object that it adopted, so that is noted here. */
export async function acceptMarker(context: CloudContext, instance: Instance, marker: string): Promise<boolean> {
  if (isOwnMarker(context, instance, marker)) return true
  const unrecorded =
    instance.ownership === 'adopted' && instance.adoptedAt === undefined && instance.marker === undefined
  if (!unrecorded || isRetentionNote(marker) || parseMarker(marker).stack !== undefined) return false
  if ((await otherOwnersOf(context, [instance])).some(([, holdings]) => holdings.some(({ abandoned }) => !abandoned)))
    return false
  context.state.amend(instance, { formerMarker: marker })
  return true
}

/** Whose marker an object has. It has none if its description leaves no room. */
type Mark = 'own' | 'other' | 'none'

/** Tells which of a stack's objects another stack has taken. The cloud is asked once for each. */
export class Ownership {
  readonly #context: CloudContext
  readonly #answers = new Map<Instance, Promise<Mark>>()
  #sample: readonly Instance[] | undefined

  constructor(context: CloudContext) {
    this.#context = context
  }

  /** Asks for many at once, so that the reads become list calls. What cannot be read is asked for again later. */
  async readAll(instances: readonly Instance[]): Promise<void> {
    await Promise.allSettled(instances.map((instance) => this.#markOn(instance)))
  }

  /** An object that cannot be marked goes with the marked ones that it joins, or that use it. */
  async isTaken(instance: Instance): Promise<boolean> {
    const context = this.#context
    const { state } = context
    if (instance.kind !== 'object' || instance.ownership === 'external' || instance.id === '') return false
    const mark = await this.#markOn(instance)
    if (mark === 'other') return true
    if ((mark === 'own' && markersOf(context, instance)?.write) || objectTypeOf(this.#context, instance).cloudless)
      return false
    const ends = requiredKeys(instance)
      .flatMap((key) => state.byKey(key) ?? [])
      .filter((end) => markersOf(context, end)?.write && mentions(instance, end.id))
    const taken = await Promise.all(ends.map(async (end) => (await this.#markOn(end)) === 'other'))
    if (ends.length === 0) await this.#lookForClaim()
    const claimed = instance.createdIn <= (state.record.claimedElsewhereAt ?? -1)
    return claimed || instance.usedElsewhere === true || (taken.length > 0 && taken.every(Boolean))
  }

  /** Whether an object that can be marked has no marker, or is gone. */
  async isUnmarked(instance: Instance): Promise<boolean> {
    return markersOf(this.#context, instance)?.write !== undefined && (await this.#markOn(instance)) === 'none'
  }

  /** Call before changing an object. */
  async require(instance: Instance): Promise<void> {
    if (!(await this.isTaken(instance))) return
    throw new Forbidden('InUse', `another stack has taken ${instance.id}, so this stack does not change it`, {
      hint: 'Take the resource out of the template, or mark it unhealthy to have a new one made. Both leave that object alone.',
    })
  }

  /** Call before forgetting a taken instance: what it uses, and cannot be marked, must stay too. */
  keepWhatItUses(taken: Instance): void {
    const context = this.#context
    const { state } = context
    for (const used of requiredKeys(taken).flatMap((key) => state.byKey(key) ?? [])) {
      const unmarked = used.kind === 'object' && !markersOf(context, used)?.write
      if (unmarked && mentions(taken, used.id)) state.amend(used, { usedElsewhere: true })
    }
  }

  /** A job may touch no object that can show a claim. The oldest are the ones that a claimant is likeliest to have. */
  async #lookForClaim(): Promise<void> {
    const context = this.#context
    const showsClaim = (type: ObjectType | undefined): boolean =>
      type?.markers?.write !== undefined || type?.ownerRecord !== undefined
    this.#sample ??= context.state
      .all()
      .filter((each) => isReady(each) && !each.movedTo && showsClaim(ownedTypeOf(context, each)))
      .toSorted((a, b) => a.createdIn - b.createdIn)
      .slice(0, CLAIM_SAMPLE)
    // An object that can never be read must not hold up the others.
    const reads = this.#sample.map((each) =>
      this.#markOn(each).catch((error: unknown) => rethrowIfInterrupted(error, context.signals.signal)),
    )
    await Promise.all(reads)
  }

  #markOn(instance: Instance): Promise<Mark> {
    const answer = this.#answers.get(instance) ?? this.#read(instance)
    this.#answers.set(instance, answer)
    answer.catch(() => this.#answers.delete(instance))
    return answer
  }

  async #read(instance: Instance): Promise<Mark> {
    const context = this.#context
    const { state } = context
    const marker = await readMarker(context, instance)
    if (marker === undefined) return 'none'
    if (await acceptMarker(context, instance, marker)) return 'own'
    // A stack with this identity in another cluster has claimed all paths, also those whose objects have no marker.
    if (marksSamePath(marker, markerOf(context, instance)) || marker === retentionNote(context.digest))
      state.dispatch({ kind: 'claimed-elsewhere' })
    return 'other'
  }
}
