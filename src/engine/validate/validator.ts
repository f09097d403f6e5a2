import type { Facade, ResourceDefinition, StackDefinition, StackIdentity } from '../../hot/core/definition.ts'
import { type Limits, nameLimit } from '../../hot/core/limits.ts'
import { type Place, type Problem, TemplateError } from '../../hot/core/template-error.ts'
import { sizeOf } from '../../hot/value/size.ts'
import { reveal, type TermDict, UNKNOWN } from '../../hot/value/value.ts'
import { checkOutputsSize, SizeLimit } from '../limits/size-limit.ts'
import { checkProperties, checkUpdatePolicy } from '../resource/check-properties.ts'
import { MAX_SCALING_DEPTH } from '../model/marker.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import type { Expanding, Expansion } from '../resource/expansion.ts'
import type { CompositeType, ResourceType } from '../resource/resource-type.ts'
import { typeOf } from '../resource/template-resource.ts'
import { typed } from '../resource/typed-properties.ts'
import { checkExpression, type Expanded, type TypeTree, withoutSignalUrl } from './check-attributes.ts'
import { deprecations, policyError } from './check-definition.ts'
import { ValidatorDiagnostics } from './diagnostics.ts'

export interface TypeInRegion {
  readonly type: string
  readonly region?: string
}

export interface ValidatorOptions<C = unknown> {
  readonly catalogue: Catalogue<C>
  readonly limits: Limits
  readonly missingParameters?: 'error' | 'unknown'
  /** Whether the operator has a signal URL. Assumed unless false. */
  readonly signals?: boolean
}

/**
 * A group's members differ only in their index, so a large one is judged by its first members: up to SAMPLE of them,
 * or just one once BUDGET resources have been visited. Applying checks every member again.
 */
const SAMPLE = 100
const BUDGET = 2000
const ONE_MEMBER = { members: ['sample'] }

/** Ends validation: the rest of a stack that is too large may take very long. */
export class TooLarge extends Error {}

/** Visits every resource at every depth, with each reference and attribute unknown. */
export class Validator {
  readonly diagnostics = new ValidatorDiagnostics()
  readonly givenNames = new Map<string, Set<string>>()
  readonly objectTypes = new Map<string, TypeInRegion>()
  readonly memberTypes = new Map<string, TypeInRegion>()
  resources = 0
  #visited = 0
  /** How many scaling groups are around the stack that is being visited. */
  #scalingDepth = 0
  readonly #tooDeep: Problem[] = []
  readonly #sizeLimit: SizeLimit
  readonly #options: ValidatorOptions
  readonly #nestedIdentity: StackIdentity

  constructor(identity: StackIdentity, options: ValidatorOptions) {
    this.#options = options
    this.#sizeLimit = new SizeLimit(options.limits)
    this.#nestedIdentity = { ...identity, name: UNKNOWN, id: UNKNOWN }
  }

  stack(stack: StackDefinition, place?: Place, unsampled = 0): TypeTree {
    this.diagnostics.lookUp(stack.lookups)
    this.#count(stack.resources.size + unsampled, place)
    this.#checkSize(stack, place)
    this.#visited += stack.resources.size
    const typeTree: TypeTree = new Map()
    let smallest = Infinity
    for (const definition of dependenciesFirst(stack)) {
      const before = this.resources
      const visit = (): void => this.#resource(stack, definition, typeTree)
      // Offline, a condition is usually unknown only because no parameters were given.
      if (definition.undecided && this.#options.missingParameters !== 'unknown') this.diagnostics.whileUndecided(visit)
      else visit()
      smallest = Math.min(smallest, this.resources - before)
    }
    if (unsampled > 0) this.#count(smallest * unsampled, place)
    let bytes = 0
    for (const output of stack.outputs.values())
      bytes += sizeOf(checkExpression(output, typeTree, 'output', this.diagnostics))
    if (!place) this.diagnostics.attempt(undefined, () => checkOutputsSize(bytes, this.#options.limits))
    return typeTree
  }

  #count(more: number, place: Place | undefined): void {
    const limit = this.#options.limits.resources
    this.resources += more
    if (this.resources <= limit) return
    this.diagnostics.errors.add(
      place,
      `the stack would have more than ${limit} resources, which is the limit ${nameLimit('resources')}`,
    )
    throw new TooLarge()
  }

  #checkSize(stack: StackDefinition, place: Place | undefined): void {
    try {
      this.#sizeLimit.addParameters(stack, place)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      for (const { message } of error.problems) this.diagnostics.errors.add(place, message)
      throw new TooLarge()
    }
  }

  #resource(stack: StackDefinition, definition: ResourceDefinition, typeTree: TypeTree): void {
    const type = this.diagnostics.attempt(definition.place, () => typeOf(this.#options.catalogue, definition))
    if (!type) return
    typeTree.set(definition.name, { type, unreachable: this.#options.signals === false })
    if (type.warning !== undefined) this.diagnostics.warn({ place: definition.place, message: type.warning })
    // Heat looks at nothing in a placeholder.
    if (type.kind === 'local' && type.open) return
    if (type.kind === 'object' && !type.cloudless) {
      const { region } = this.diagnostics
      this.objectTypes.set(`${type.name} ${region}`, { type: type.name, region })
    }
    this.diagnostics.lookUp((type.needs ?? []).map((need) => ({ ...need, secret: false, place: definition.place })))
    const message = policyError(type, definition)
    if (message !== undefined) this.diagnostics.report({ place: definition.place, message })
    if (definition.externalId !== undefined) return
    this.#requireRoomForMarker(type, definition)

    const terms = this.#properties(type, definition, typeTree)
    const facade = this.#facade(type, definition, typeTree)
    if (terms) this.#requireSignals(type, definition, terms)
    if (type.kind !== 'composite' || !terms) return
    typeTree.set(definition.name, { type, expanded: this.#expand(type, { parent: stack, definition, terms, facade }) })
  }

  #requireRoomForMarker(type: ResourceType<unknown>, { place }: ResourceDefinition): void {
    if (type.kind !== 'object' || type.cloudless) return
    const limit = type.maxScalingDepth ?? MAX_SCALING_DEPTH
    if (this.#scalingDepth <= limit) return
    const message =
      `this ${type.name} is inside ${this.#scalingDepth} nested scaling groups, and its marker has room for ${limit}. ` +
      'Use an OS::Heat::ResourceGroup for the levels that do not scale'
    this.#refuseDepth({ place, message })
  }

  #refuseDepth(problem: Problem): void {
    this.#tooDeep.push(problem)
    this.diagnostics.report(problem)
  }

  #requireSignals(type: ResourceType<unknown>, { place }: ResourceDefinition, terms: TermDict): void {
    if (this.#options.signals !== false || !type.needsSignalUrl?.(typed(type.properties, terms))) return
    this.diagnostics.report({ place, message: withoutSignalUrl(type.name) })
  }

  #properties(type: ResourceType<unknown>, definition: ResourceDefinition, typeTree: TypeTree): TermDict | undefined {
    const { properties, place } = definition
    const given = checkExpression(properties, typeTree, 'resource', this.diagnostics)
    const checked = this.diagnostics.attempt(place, () =>
      checkProperties(type, given, (path) => properties.locate(path), this.#options.limits, definition.description),
    )
    for (const warning of deprecations(type, definition, given)) this.diagnostics.warn(warning)
    for (const { property, message } of (checked && type.warnings?.(checked.terms)) ?? []) {
      this.diagnostics.warn({ place: properties.locate(property === undefined ? [] : [property]), message })
    }
    this.diagnostics.lookUp(checked?.lookups ?? [])
    const name = reveal(checked?.terms.get('name') ?? null)
    if (type.kind === 'object' && typeof name === 'string') {
      this.givenNames.set(name, (this.givenNames.get(name) ?? new Set<string>()).add(type.name))
    }
    return checked?.terms
  }

  #facade(type: ResourceType<unknown>, definition: ResourceDefinition, typeTree: TypeTree): Facade {
    const { metadata, updatePolicy, deletionPolicy, place } = definition
    const given = checkExpression(updatePolicy, typeTree, 'resource', this.diagnostics)
    const policy = this.diagnostics.attempt(place, () =>
      checkUpdatePolicy(type, given, (path) => updatePolicy.locate(path), this.#options.limits),
    )
    return {
      metadata: checkExpression(metadata, typeTree, 'resource', this.diagnostics),
      updatePolicy: policy ?? UNKNOWN,
      deletionPolicy,
    }
  }

  /** A scaling group that starts empty may have members in the cloud. What is wrong with one, but for its depth, is reported when it is made. */
  #noteMemberTypes(expand: () => Expansion): void {
    const scratch = new Validator(this.#nestedIdentity, this.#options)
    scratch.diagnostics.region = this.diagnostics.region
    scratch.#scalingDepth = this.#scalingDepth
    scratch.diagnostics.attempt(undefined, () => scratch.stack(expand().stack))
    for (const problem of scratch.#tooDeep) this.#refuseDepth(problem)
    for (const [key, type] of [...scratch.objectTypes, ...scratch.memberTypes]) this.memberTypes.set(key, type)
  }

  #expand(
    type: CompositeType,
    given: { parent: StackDefinition; definition: ResourceDefinition; terms: TermDict; facade: Facade },
  ): Expanded | undefined {
    const { place } = given.definition
    const identity = this.#nestedIdentity
    const sample = this.#visited < BUDGET ? SAMPLE : 1
    const properties = typed(type.properties, given.terms)
    const reserve: Expanding['reserve'] = (members, ...each) => {
      // Too many members have a message of their own.
      if (members <= this.#options.limits.resources) this.#sizeLimit.reserve(given.definition, members, ...each)
    }
    const expansion = this.diagnostics.attempt(place, () =>
      type.expand({ ...given, properties, identity, room: Infinity, sample, reserve }),
    )
    if (!expansion) return undefined
    const outerDepth = this.#scalingDepth
    if (type.scales) this.#scalingDepth++
    if (type.scales && expansion.startsEmpty) {
      this.#noteMemberTypes(() =>
        type.expand({ ...given, properties, identity, room: Infinity, sample: 1, adoptData: ONE_MEMBER }),
      )
    }
    const typeTree = this.diagnostics.inRegion(expansion.region, () =>
      this.stack(expansion.stack, place, expansion.unsampled),
    )
    this.#scalingDepth = outerDepth
    return { identity, expansion, typeTree }
  }
}

/** A resource's attributes are checked against what its dependencies expand into, so those come first. */
function dependenciesFirst({ resources }: StackDefinition): ResourceDefinition[] {
  const ordered: ResourceDefinition[] = []
  const seen = new Set<string>()
  const todo = [...resources.keys()].toReversed().map((name) => ({ name, ready: false }))
  for (let next = todo.pop(); next; next = todo.pop()) {
    const definition = resources.get(next.name)
    if (definition && next.ready) ordered.push(definition)
    if (!definition || seen.has(next.name)) continue
    seen.add(next.name)
    todo.push({ name: next.name, ready: true })
    for (const name of definition.dependsOn) todo.push({ name, ready: false })
  }
  return ordered
}
