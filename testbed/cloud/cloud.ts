import { readFileSync } from 'node:fs'
import type { CloudAccess, Connection } from '../../src/engine/model/desired-state.ts'
import { NetworkPolicy } from '../../src/openstack/http/network-guard.ts'
import { Clouds } from '../../src/resources/cloud/clouds.ts'
import type { Api, Cloud, Service } from '../../src/resources/cloud/cloud.ts'
import { catalogue } from '../../src/resources/catalogue.ts'

export interface TestCloud {
  readonly keys: Map<string, string>
  readonly name: string
  readonly access: CloudAccess<Cloud>
  readonly cloud: Cloud
  readonly connection: Connection<Cloud>
}

export const NEVER: AbortSignal = new AbortController().signal
export const LOOPBACK = new NetworkPolicy(['127.0.0.0/8', '::1/128'])
export const testClouds = new Clouds({ catalogue, network: LOOPBACK })

/** Logs in to the lab or the simulator, whichever HEATSTACK_TEST_CLOUDS describes. */
export async function testCloud(name = 'demo'): Promise<TestCloud> {
  const path = process.env.HEATSTACK_TEST_CLOUDS
  if (!path) throw new Error('Set HEATSTACK_TEST_CLOUDS to the clouds.yaml of the lab or the simulator')
  const keys = new Map([['clouds.yaml', readFileSync(path, 'utf8')]])
  const access = testClouds.access({ keys, name }, 'test')
  const connection = await access.connect(NEVER)
  return { keys, name, access, cloud: connection.cloud, connection }
}

export function api(cloud: Cloud, service: Service): Api {
  return cloud.api(service, { signal: NEVER, forceSignal: NEVER })
}
