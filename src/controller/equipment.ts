import { NetworkPolicy } from '../openstack/network-guard.ts'
import { Clouds } from '../resources/access.ts'
import type { Flags } from './flags.ts'
import type { OperatorOptions } from './operator.ts'
import { Seats } from './seats.ts'
import type { Services } from './services.ts'
import { createFetcher } from './sources/downloads.ts'

export interface Basics extends Pick<Services, 'client' | 'log' | 'meter' | 'turns'> {
  /** False once another process may be leading. */
  readonly mayAct: () => boolean
}

/** What one thread needs to run stacks as the flags say. */
export function equip(flags: Flags, { mayAct, ...basics }: Basics): OperatorOptions {
  const { limits, selector, clusterName, namespace: namespaces, settleTime: settleMillis, signalUrl } = flags
  const network = new NetworkPolicy(flags.allowNetwork)
  const clouds = new Clouds({ network, mayAct, observer: basics.meter })
  const settings = { limits, selector, clusterName, namespaces, settleMillis, signalUrl }
  return {
    ...basics,
    ...settings,
    maxStacks: flags.maxStacksPerNamespace,
    clouds,
    fetcher: createFetcher(network),
    seats: new Seats(),
  }
}
