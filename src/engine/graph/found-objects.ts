import { isKnown, stringAt } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { markerOf } from '../context/ownership.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { type Instance, isInCloud, placeholder } from '../machine/instance.ts'
import type { FoundObject } from '../machine/stack-record.ts'
import type { AdoptEntry } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import { isGeneratedBy, membersOf, parseMarker, pathDigest } from '../model/marker.ts'
import { SeveralCandidates } from '../model/recovery.ts'
import type { TypeInRegion } from '../validate/validator.ts'
import type { ResourceNode } from './graph.ts'

/** The cloud's objects of these types whose markers have this stack's identity. One request for each type. */
export async function findByIdentity(context: JobContext, types: readonly TypeInRegion[]): Promise<FoundObject[]> {
  const distinct = new Map(types.map(({ type, region }) => [`${type} ${region}`, { type, region }]))
  const lists = [...distinct.values()].map(async ({ type, region }): Promise<FoundObject[]> => {
    const any = placeholder({ key: context.state.record.stackId, path: '', type, region })
    const resource = resourceContext(context, { ...any, marker: markerOf(context, any) })
    try {
      const marked = (await objectTypeOf(context, { type }).markers?.list?.(resource)) ?? []
      return marked.flatMap(({ id, marker }) =>
        parseMarker(marker).stack === context.digest ? [{ id, marker, type, region }] : [],
      )
    } catch (error) {
      // Whoever may not list a type, or has no such service, has made none. Creating one then says why in its own place.
      if (error instanceof Failure && (error.category === 'Rejected' || error.category === 'Template')) return []
      throw error
    }
  })
  return (await Promise.all(lists)).flat()
}

function recover(context: JobContext, wanted: Instance): Promise<string | undefined> {
  return objectTypeOf(context, wanted).recover?.(resourceContext(context, wanted)) ?? Promise.resolve(undefined)
}

/** The ids of the objects that may have been made for an instance like this one. */
export async function candidatesFor(context: JobContext, wanted: Instance): Promise<readonly string[]> {
  try {
    return [(await recover(context, wanted)) ?? []].flat()
  } catch (error) {
    if (error instanceof SeveralCandidates) return error.ids
    throw error
  }
}

/** Of these candidates, the ones with a name that a stack with this identity generated. */
export async function namedByStack(context: JobContext, wanted: Instance, ids: readonly string[]): Promise<string[]> {
  if (wanted.properties.get('name')) return []
  const named = ids.map(async (id) => {
    const resource = resourceContext(context, { ...wanted, id, ownership: 'adopted' })
    const shown = await objectTypeOf(context, wanted).read(resource)
    return shown && isGeneratedBy(context.digest, stringAt(shown, 'name') ?? '') ? [id] : []
  })
  return (await Promise.all(named)).flat()
}

export function describeFound(found: readonly FoundObject[]): string {
  const distinct = [...new Map(found.map((object) => [object.id, object])).values()]
  const more = distinct.length > 10 ? ` and ${distinct.length - 10} more` : ''
  return (
    distinct
      .slice(0, 10)
      .map(({ type, id }) => `${type} ${id}`)
      .join(', ') + more
  )
}

export function describeLostValues(paths: readonly string[]): string {
  const more = paths.length > 20 ? ` and ${paths.length - 20} more` : ''
  return `the generated values and signal URLs of ${paths.slice(0, 20).join(', ')}${more} are lost, so new ones are made`
}

/** The objects that a stack which has lost its state takes back, by path. */
export class FoundObjects {
  readonly #digest: string
  readonly #found: readonly FoundObject[]
  readonly #byPath: ReadonlyMap<string | undefined, readonly FoundObject[]>

  constructor(digest: string, found: readonly FoundObject[]) {
    this.#digest = digest
    this.#found = found
    this.#byPath = Map.groupBy(found, ({ marker }) => parseMarker(marker).path)
  }

  /** `wanted` is the instance that would be made for the node. */
  async idFor(
    context: JobContext,
    { path, type, stackNode }: ResourceNode,
    wanted: Instance,
  ): Promise<string | undefined> {
    if (type.kind !== 'object' || context.state.at(path).some(isInCloud)) return undefined
    const here = this.#byPath.get(pathDigest(this.#digest, path)) ?? []
    const matches = here.filter((object) => object.type === type.name && object.region === stackNode.region)
    if (matches.length > 1) {
      throw new Failure('Template', `several objects were made for this resource: ${describeFound(matches)}`, {
        hint: 'Name the right one in spec.adopt.resources.',
      })
    }
    if (matches[0] || !isKnown(wanted.properties)) return matches[0]?.id
    return recover(context, wanted).catch(async (error: unknown) => {
      const own = error instanceof SeveralCandidates ? await namedByStack(context, wanted, error.ids) : []
      if (own.length !== 1) throw error
      return own[0]
    })
  }

  /** A scaling group has the members that it had been scaled to. */
  adoptEntryFor({ path, type }: ResourceNode): AdoptEntry | undefined {
    if (type.kind !== 'composite' || !type.scales) return undefined
    const members = new Set(this.#found.flatMap(({ marker }) => membersOf(marker, this.#digest, path)))
    return members.size > 0 ? { members: [...members].toSorted() } : undefined
  }
}
