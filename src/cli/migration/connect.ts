import type { Connection } from '../../engine/model/desired-state.ts'
import { Failure } from '../../engine/model/failure.ts'
import { OpenStackError } from '../../openstack/http/error.ts'
import { ANYWHERE } from '../../openstack/http/network-guard.ts'
import { Clouds } from '../../resources/cloud/clouds.ts'
import type { Api, Cloud, Service } from '../../resources/cloud/cloud.ts'
import { UserError } from '../../client/user-error.ts'
import { findCredentials } from './credentials.ts'
import type { MigrationOptions } from '../options/migration-options.ts'
import { catalogue } from '../../resources/catalogue.ts'

const NEVER = new AbortController().signal

export function apiOf(cloud: Cloud, service: Service): Api {
  return cloud.api(service, { signal: NEVER, forceSignal: NEVER })
}

/** Logs in and runs `work`. An error from the cloud becomes a UserError that names the credentials. */
export async function withCloud<T>(
  options: MigrationOptions,
  work: (connection: Connection<Cloud>) => Promise<T>,
): Promise<T> {
  const clouds = new Clouds({ catalogue, network: ANYWHERE })
  let origin = 'clouds.yaml'
  try {
    const credentials = await findCredentials(options)
    origin = credentials.origin
    return await work(await clouds.access(credentials, 'cli').connect(NEVER))
  } catch (error) {
    if (!(error instanceof Failure) && !(error instanceof OpenStackError)) throw error
    throw new UserError(`${error.message} (using ${origin})`)
  } finally {
    await clouds.close()
  }
}
