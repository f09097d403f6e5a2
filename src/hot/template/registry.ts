import type { Hook } from '../core/definition.ts'
import { matchesGlob } from '../value/glob.ts'
import { TemplateError, type Place } from '../core/template-error.ts'
import { compareText } from '../value/python.ts'
import { namesTemplate } from './file-references.ts'

/** What a type name is mapped to. */
export interface RegistryMapping {
  readonly key: string
  readonly target: string
  /** The file that a template's path is relative to. */
  readonly origin?: string
  readonly place?: Place
}

/** The entry for a resource, or a pattern of names, under `resource_registry.resources`. */
export interface ResourceRules {
  readonly place?: Place
  readonly types: ReadonlyMap<string, RegistryMapping>
  readonly hooks: readonly Hook[]
  readonly restrictedActions: readonly ('update' | 'replace')[]
  /** For the resources of its nested stack. */
  readonly resources: ReadonlyMap<string, ResourceRules>
}

export type Resolution =
  | { readonly kind: 'builtin'; readonly name: string; readonly exists: boolean }
  | { readonly kind: 'template'; readonly mapping: RegistryMapping }

/** The aliases in Heat's stock global environment, and the one through which its instance groups name their members. */
const STOCK: readonly RegistryMapping[] = Object.entries({
  'OS::Quantum*': 'OS::Neutron*',
  'OS::Heat::ScaledResource': 'AWS::EC2::Instance',
  'OS::Metering::Alarm': 'OS::Aodh::Alarm',
  'OS::Ceilometer::Alarm': 'OS::Aodh::Alarm',
  'OS::Ceilometer::CombinationAlarm': 'OS::Aodh::CombinationAlarm',
  'OS::Ceilometer::GnocchiResourcesAlarm': 'OS::Aodh::GnocchiResourcesAlarm',
  'OS::Ceilometer::GnocchiAggregationByMetricsAlarm': 'OS::Aodh::GnocchiAggregationByMetricsAlarm',
  'OS::Ceilometer::GnocchiAggregationByResourcesAlarm': 'OS::Aodh::GnocchiAggregationByResourcesAlarm',
}).map(([key, target]) => ({ key, target }))

/** Wildcards can rewrite a name without end, and never repeat it. */
const MAX_STEPS = 100

/** An environment's `resource_registry` as one stack sees it. */
export class Registry {
  readonly #types: ReadonlyMap<string, RegistryMapping>
  readonly #wildcards: readonly RegistryMapping[]
  readonly #resources: ReadonlyMap<string, ResourceRules>
  readonly #isBuiltin: (type: string) => boolean
  readonly #children = new Map<string | undefined, Registry>()

  constructor(
    types: ReadonlyMap<string, RegistryMapping>,
    resources: ReadonlyMap<string, ResourceRules>,
    isBuiltin: (type: string) => boolean,
  ) {
    this.#types = types
    this.#wildcards = [...types.values()].filter(({ key }) => key.endsWith('*'))
    this.#resources = resources
    this.#isBuiltin = isBuiltin
  }

  /** Passes over whatever leads to `except`. Throws TemplateError for mappings that go round in a circle. */
  resolve(type: string, resource: string, except?: RegistryMapping): Resolution {
    return this.#follow([type], resource, { steps: 0 }, except)
  }

  rulesFor(resource: string): ResourceRules[] {
    return [...this.#resources].filter(([pattern]) => matchesGlob(resource, pattern)).map(([, rules]) => rules)
  }

  /**
   * For the stack nested in `resource`. The mapping that led to its template is withdrawn, so that the template can
   * wrap the very type that it stands in for.
   */
  within(resource: string, used: RegistryMapping | undefined): Registry {
    const withdrawn = used && this.#types.get(used.key) === used ? used.key : undefined
    const levels = [...this.rulesFor(resource), this.#resources.get(resource)]
    const resources = new Map(levels.flatMap((rules) => [...(rules?.resources ?? [])]))
    if (withdrawn === undefined && this.#resources.size === 0) return this
    const shared = resources.size === 0 ? this.#children.get(withdrawn) : undefined
    if (shared) return shared
    const types = new Map(this.#types)
    if (withdrawn !== undefined) types.delete(withdrawn)
    const child = new Registry(types, resources, this.#isBuiltin)
    if (resources.size === 0) this.#children.set(withdrawn, child)
    return child
  }

  /** The first candidate that leads to something wins. If none does, the first dead end is the one to report. */
  #follow(trail: readonly string[], resource: string, budget: { steps: number }, except?: RegistryMapping): Resolution {
    const type = trail.at(-1) ?? ''
    let deadEnd: Resolution | undefined
    for (const mapping of this.#candidates(type, resource)) {
      if (mapping.key === except?.key && mapping.target === except.target) continue
      if (namesTemplate(mapping.target)) return { kind: 'template', mapping }
      const next = rewrite(type, mapping)
      if (trail.includes(next) || ++budget.steps > MAX_STEPS) {
        const chain = trail.includes(next) ? [...trail, next] : [...trail.slice(0, 3), '...']
        throw TemplateError.at(mapping.place, `the resource registry maps a type without end: ${chain.join(' -> ')}`)
      }
      const resolution = this.#follow([...trail, next], resource, budget)
      if (resolution.kind === 'template' && resolution.mapping === except) continue
      if (resolution.kind === 'template' || resolution.exists) return resolution
      deadEnd ??= resolution
    }
    const exists = this.#isBuiltin(type)
    return (exists ? undefined : deadEnd) ?? { kind: 'builtin', name: type, exists }
  }

  /** Heat's order: the resource's own entry; then by key, so that `A::*` comes before `A::B`; then its stock. */
  #candidates(type: string, resource: string): RegistryMapping[] {
    const file = namesTemplate(type) ? { key: type, target: type } : undefined
    const own = file ? undefined : this.#resources.get(resource)?.types.get(type)
    const exact = file ?? this.#types.get(type)
    const general = [...(exact ? [exact] : []), ...this.#wildcards.filter((mapping) => matchesWildcard(type, mapping))]
    return [
      ...(own ? [own] : []),
      ...general.toSorted((a, b) => compareText(a.key, b.key)),
      ...STOCK.filter((mapping) => mapping.key === type || matchesWildcard(type, mapping)),
    ]
  }
}

function matchesWildcard(type: string, { key, target }: RegistryMapping): boolean {
  return key.endsWith('*') && !namesTemplate(target) && type !== target && type.startsWith(key.slice(0, -1))
}

function rewrite(type: string, { key, target }: RegistryMapping): string {
  return key.endsWith('*') && target.endsWith('*') ? target.slice(0, -1) + type.slice(key.length - 1) : target
}
