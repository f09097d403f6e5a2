import type { CloudAccess, Connection } from '../../engine/model/desired-state.ts'
import { type Caller, HttpClient, type HttpHooks, type HttpLimits, readOnlyCaller } from '../../openstack/http/http.ts'
import { IdleCache } from '../../runtime/idle-cache.ts'
import { checkExpectedProject, type Login } from '../../openstack/session/keystone.ts'
import type { NetworkPolicy } from '../../openstack/http/network-guard.ts'
import { KeystoneSession } from '../../openstack/session/session.ts'
import { type PartialSettings, restoreSettings, type Settings, storeSettings } from '../../openstack/config/schema.ts'
import { readSettings, type SettingsSource } from '../../openstack/config/settings.ts'
import { serviceChoicesOf } from '../../openstack/session/catalog.ts'
import { RemoteProfile } from '../../openstack/session/remote-profile.ts'
import { createApi } from './api.ts'
import { rethrowCategorized } from './classify-error.ts'
import type { Cloud } from './cloud.ts'
import { availabilityZones, lookUp } from './lookups.ts'
import { WriteCounter, Project, type ServiceTables } from './project.ts'
import { collectionOf } from '../../openstack/session/services.ts'

const PARSED_SECRET_MILLIS = 10_000

interface ParsedCredentials {
  readonly settings: Settings | PartialSettings
  readonly credentials: string
}

function withStoredForm(settings: Settings | PartialSettings): ParsedCredentials {
  return { settings, credentials: storeSettings(settings) }
}

interface Account {
  readonly session: KeystoneSession
  project?: Project
}

type ConnectionUser = Pick<Caller, 'owner' | 'gatherMillis'>

export interface CloudsOptions extends HttpHooks {
  readonly catalogue: ServiceTables
  readonly network: NetworkPolicy
  readonly limits?: Partial<HttpLimits>
}

/** Connects to clouds. Stacks with the same credentials share a token, a catalog and look-ups. */
export class Clouds {
  readonly #http: HttpClient
  readonly #catalogue: ServiceTables
  readonly #accounts: IdleCache<Account>
  readonly #profiles: IdleCache<RemoteProfile>
  readonly #writes = new WriteCounter()
  /** Many stacks name one Secret, and after a restart they all read it at once. */
  readonly #parsed = new IdleCache<ParsedCredentials>(PARSED_SECRET_MILLIS)

  constructor(options: CloudsOptions) {
    this.#catalogue = options.catalogue
    this.#http = new HttpClient(options.network, options.limits, options)
    this.#accounts = new IdleCache(this.#http.limits.idleMillis)
    this.#profiles = new IdleCache(this.#http.limits.idleMillis)
  }

  /** Throws Failure for an unusable Secret. `owner` names the stack, for fair queuing at a busy endpoint. */
  access(source: SettingsSource, owner: string): CloudAccess<Cloud> {
    const key = JSON.stringify([[...source.keys], source.name, source.region])
    return this.#open(
      () => this.#parsed.get(key, () => withStoredForm(readSettings(source, this.#catalogue.endpoints))),
      owner,
    )
  }

  /** From the `credentials` of an earlier access. */
  restore(credentials: string, owner: string): CloudAccess<Cloud> {
    return this.#open(() => withStoredForm(restoreSettings(credentials)), owner)
  }

  async close(): Promise<void> {
    this.#accounts.drain()
    this.#profiles.drain()
    await this.#http.close()
  }

  #open(read: () => ParsedCredentials, owner: string): CloudAccess<Cloud> {
    try {
      const { settings, credentials } = read()
      return { credentials, connect: (signal) => this.#connect(settings, owner, signal).catch(rethrowCategorized) }
    } catch (error) {
      return rethrowCategorized(error)
    }
  }

  #account(settings: Settings): Account {
    return this.#accounts.get(storeSettings(settings), () => ({ session: new KeystoneSession(this.#http, settings) }))
  }

  #profile(partial: PartialSettings): RemoteProfile {
    return this.#profiles.get(
      storeSettings(partial),
      () => new RemoteProfile(this.#http, partial, this.#catalogue.endpoints),
    )
  }

  async #connect(given: Settings | PartialSettings, owner: string, signal: AbortSignal): Promise<Connection<Cloud>> {
    const caller = readOnlyCaller(owner, signal)
    const settings = 'profileURL' in given ? await this.#profile(given).settings(caller) : given
    const account = this.#account(settings)
    const login = await account.session.login(caller)
    checkExpectedProject(settings, login)
    return this.#withRegions(account, settings, login, { owner })
  }

  #withRegions(account: Account, settings: Settings, login: Login, user: ConnectionUser): Connection<Cloud> {
    const home = this.#connection(account, login, user)
    const byRegion = new Map([[login.region, home]])
    const inRegion = (region: string): Connection<Cloud> => {
      const known = byRegion.get(region)
      if (known) return known
      // A service's own address and region hold only for the stack's own region.
      const overrides = Object.entries(settings.overrides).map(
        ([name, own]) => [name, { ...own, endpoint: undefined, region: undefined }] as const,
      )
      const regionAccount = this.#account({ ...settings, region, overrides: Object.fromEntries(overrides) })
      const connection = this.#connection(regionAccount, { ...login, region }, user)
      byRegion.set(region, connection)
      return connection
    }
    const gathering = (gatherMillis: number): Connection<Cloud> =>
      this.#withRegions(account, settings, login, { ...user, gatherMillis })
    return { ...home, inRegion, gathering }
  }

  #connection(account: Account, login: Login, { owner, gatherMillis }: ConnectionUser): Connection<Cloud> {
    const { projectId, region, userId } = login
    if (account.project?.scope.projectId !== projectId || account.project.scope.region !== region) {
      account.project = new Project(account.session, login, this.#writes, this.#catalogue)
    }
    const { project } = account
    const serviceChoices = serviceChoicesOf(account.session.settings, region)
    const connection: Connection<Cloud> = {
      identity: {
        authURL: account.session.settings.authURL,
        projectId,
        region,
        ...(Object.keys(serviceChoices).length > 0 && { serviceChoices }),
      },
      cloud: {
        authURL: account.session.settings.authURL,
        projectId,
        userId,
        delegated: ['application_credential', 'OS-TRUST:trust'].some((field) => field in project.tokenDetails),
        collection: (service, path) => collectionOf(project.service(service).client.facts, path),
        api: (service, { signal, forceSignal, onWrite }) =>
          createApi(project, service, { owner, gatherMillis, signal, forceSignal, onWrite }),
      },
      availabilityZones: (stop) => availabilityZones(project, readOnlyCaller(owner, stop)).catch(rethrowCategorized),
      lookup: (kind, nameOrId, stop) =>
        lookUp(project, kind, nameOrId, readOnlyCaller(owner, stop)).catch(rethrowCategorized),
      observed(onUse) {
        const api: Cloud['api'] = (service, signals) => {
          onUse(service)
          return connection.cloud.api(service, signals)
        }
        return { ...connection, cloud: { ...connection.cloud, api } }
      },
    }
    return connection
  }
}
