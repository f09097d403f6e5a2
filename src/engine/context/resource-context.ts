import type { TermDict } from '../../hot/value/value.ts'
import type { Instance } from '../machine/instance.ts'
import type { Connection } from '../model/desired-state.ts'
import { merged } from '../resource/data-patch.ts'
import type { DataPatch, ResourceContext } from '../resource/context.ts'
import { resourceData } from '../state/resource-data.ts'
import type { State } from '../state/state.ts'
import type { Activity } from './activity.ts'
import { connectionFor, type Lookups } from './lookups.ts'
import { objectTypeOf, type StackContext } from './stack-context.ts'

export type AbortSignals = Pick<ResourceContext, 'signal' | 'forceSignal' | 'onWrite'>

/** What it takes to call a resource type's methods. */
export interface CloudContext extends StackContext {
  /** Undefined for a stack without a cloud. */
  readonly connection: Connection | undefined
  readonly signals: AbortSignals
  readonly lookups: Lookups
  readonly activity: Activity
}

/** What a type's methods get for one instance. */
export function resourceContext(
  context: CloudContext,
  instance: Instance,
  terms: TermDict = instance.properties,
  signals: AbortSignals = context.signals,
): ResourceContext {
  const { state, clock, random, connection, lookups, activity } = context
  const resource = Object.assign(resourceData(context, instance, objectTypeOf(context, instance).properties, terms), {
    ...signals,
    key: instance.key,
    marker: instance.marker ?? instance.key,
    foreign: instance.ownership !== 'own',
    takesPlaceholderServers: context.policy?.()?.placeholderServers === 'AwaitSignal',
    clock,
    random,
    save: (patch: DataPatch, peerId?: string): Promise<void> =>
      save(state, peerId === undefined ? instance : state.byId(peerId), patch),
    expectLateCreate(): void {
      instance.lateCreate = { since: clock.now(), searchedAt: clock.now() }
      state.touch(instance)
      state.flushSoon()
    },
    nextSignal: (millis: number): Promise<void> => nextSignal(context, millis, signals.signal),
    waitingFor: (what: string): void => activity.waitingFor(instance.path, what),
    lookup: (kind: string, nameOrId: string): Promise<string> => lookups.find(kind, nameOrId, instance.region),
    secrets: (): ReturnType<ResourceContext['secrets']> => state.secrets,
  })
  // Only a type that uses the cloud needs the stack to have one.
  const cloud = {
    get: (): unknown => connectionFor(connection, instance.region).cloud,
    enumerable: connection !== undefined,
  }
  return Object.defineProperty(resource, 'cloud', cloud) as ResourceContext
}

async function nextSignal({ notifier, clock }: StackContext, millis: number, signal: AbortSignal): Promise<void> {
  const over = new AbortController()
  const either = AbortSignal.any([signal, over.signal])
  await Promise.race([notifier.wait(either), clock.sleep(millis, either)]).finally(() => over.abort())
}

async function save(state: State, instance: Instance | undefined, patch: DataPatch): Promise<void> {
  if (!instance) return undefined
  instance.data = merged(instance.data, patch)
  state.touch(instance)
  return state.flush()
}
