import { getCACertificates } from 'node:tls'
import { SingleFlight } from '../../runtime/single-flight.ts'
import type { PartialSettings, Settings } from '../config/schema.ts'
import type { ServiceTypes } from '../config/service-types.ts'
import { completeSettings } from '../config/settings.ts'
import { OpenStackError } from '../http/error.ts'
import { isObject, parseJson } from '../http/fields.ts'
import { type Caller, type HttpClient, readOnlyCaller } from '../http/http.ts'

const KEEP_MILLIS = 60 * 60_000
const LONGEST_PROFILE = 65_536
const HINT = 'Check profile in the Secret, or replace it by auth_url and region_name.'

/** Settings whose vendor profile is published at a `.well-known` URL. */
export class RemoteProfile {
  readonly #http: HttpClient
  readonly #partial: PartialSettings
  readonly #services: readonly ServiceTypes[]
  readonly #fetches = new SingleFlight<Settings>()
  #last: Settings | undefined

  constructor(http: HttpClient, partial: PartialSettings, services: readonly ServiceTypes[]) {
    this.#http = http
    this.#partial = partial
    this.#services = services
  }

  /** Throws OpenStackError. */
  settings({ owner, signal }: Caller): Promise<Settings> {
    return this.#fetches.run('', KEEP_MILLIS, signal, async (shared) => {
      try {
        this.#last = completeSettings(this.#partial, await this.#fetch(readOnlyCaller(owner, shared)), this.#services)
      } catch (error) {
        // An outage of the vendor's web site must not cut its cloud off.
        if (!this.#last || shared.aborted) throw error
      }
      return this.#last
    })
  }

  async #fetch(caller: Caller): Promise<string> {
    const { profileURL } = this.#partial
    // The profile says where the password goes, so its site is always verified. The cloud's own CA may not cover that site.
    const { ca } = this.#partial.tls
    const tls = ca ? { ca: [ca, ...getCACertificates()] } : {}
    const request = {
      title: 'Vendor profile',
      method: 'GET',
      url: new URL(profileURL),
      tls,
      kind: 'handshake',
    } as const
    const { status, text } = await this.#http.send(
      { ...request, raw: true, anonymous: true, expectedErrors: [400, 401, 403, 404, 405, 410] },
      caller,
    )
    const document = status === 200 && text.length <= LONGEST_PROFILE ? parseJson(text) : undefined
    if (isObject(document)) return JSON.stringify(document)
    const problem = status === 200 ? 'is not a JSON object of up to 64 KiB' : `is not served (HTTP ${status})`
    throw new OpenStackError('settings', `The vendor profile at ${profileURL} ${problem}`, { hint: HINT })
  }
}
