import type { EventSinkType } from '../../engine/resource/event-sink.ts'
import type { Catalogue } from '../../engine/resource/catalogue.ts'
import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { CloudConstraint } from '../../hot/constraints/custom-constraints.ts'
import type { ServiceFacts } from '../../openstack/session/services.ts'
import type { Cloud } from './cloud.ts'
import { feature } from './features.ts'
import type { LookupKind } from './lookup-kind.ts'

/** Everything that the operator knows of one service. Each service's folder exports one from its `index.ts`. */
export interface ServiceDescriptor {
  /** Absent for types that only use other services. */
  readonly endpoint?: ServiceFacts
  /** Unless this is set, its types are refused before anything is created on a cloud that lacks the endpoint. */
  readonly skipEndpointCheck?: boolean
  readonly types: readonly ResourceType<Cloud>[]
  /** By the name of the custom constraint, such as `nova.flavor`. */
  readonly lookups?: Readonly<Record<string, LookupKind>>
  /** By the `type` that an entry of an environment's `event_sinks` gives. */
  readonly eventSinks?: Readonly<Record<string, EventSinkType<Cloud>>>
  /** Custom constraints that Heat has. A template may name one that has no look-up, but a value cannot be checked. */
  readonly heatConstraints?: readonly string[]
  /** Types that Heat has. One that no service implements is refused for the reason given here, and not as a misspelling. */
  readonly heatTypes?: ReadonlyMap<string, string>
}

/** What the engine and the cloud client need of all services together. */
export interface CloudCatalogue extends Required<Catalogue<Cloud>> {
  readonly endpoints: readonly ServiceFacts[]
  readonly lookups: ReadonlyMap<string, LookupKind>
}

function typesOf({ endpoint, skipEndpointCheck, types }: ServiceDescriptor): readonly ResourceType<Cloud>[] {
  if (!endpoint || skipEndpointCheck) return types
  return types.map((type) => ({ ...type, needs: [feature(endpoint.name), ...(type.needs ?? [])] }))
}

export function createCatalogue(services: readonly ServiceDescriptor[]): CloudCatalogue {
  const types = new Map(services.flatMap(typesOf).map((type) => [type.name, type]))
  const lookups = new Map(services.flatMap((service) => Object.entries(service.lookups ?? {})))
  const constraints = [
    ...services.flatMap(({ heatConstraints = [] }) => heatConstraints),
    ...[...lookups].flatMap(([name, { propertiesOnly }]) => (propertiesOnly ? [] : [name])),
  ]
  return {
    types,
    missing: new Map(services.flatMap(({ heatTypes }) => [...(heatTypes ?? [])]).filter(([name]) => !types.has(name))),
    cloudConstraints: new Map<string, CloudConstraint>(
      constraints.toSorted().map((name) => [name, lookups.get(name) ?? {}]),
    ),
    serves: (type, kind) => lookups.get(kind)?.types?.includes(type) === true,
    endpoints: services.flatMap(({ endpoint }) => endpoint ?? []),
    eventSinks: new Map(services.flatMap(({ eventSinks = {} }) => Object.entries(eventSinks))),
    lookups,
  }
}
