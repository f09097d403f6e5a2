import { unescape } from 'node:querystring'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { objectsIn, textIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import type { Headers } from './headers.ts'
import { head, swift } from './markers.ts'
import { objectPath } from './object-path.ts'

const PAGE = 1000
const MAX_BLOCKERS = 20
/** Swift's listings lag, so it may refuse for this long to delete a container that looks empty. */
const LISTING_LAG_MILLIS = 300_000
const EMPTY_IT = 'Empty it. An OS::Swift::Container empties itself if it has PurgeOnDelete before it is deleted.'

interface StoredObject {
  readonly name: string
  readonly version?: string
}

/** What a container holds. With `versions`, that includes the earlier versions of objects, and their delete markers. */
class Contents {
  readonly #api: Api
  readonly #container: string
  readonly #versions: boolean

  constructor(api: Api, container: string, versions: boolean) {
    this.#api = api
    this.#container = container
    this.#versions = versions
  }

  async list(limit: number, after?: StoredObject): Promise<StoredObject[]> {
    const versioned = this.#versions && { versions: '', version_marker: after?.version }
    const query = { format: 'json', limit, marker: after?.name, ...versioned }
    const page = await this.#api.find([this.#container], { query })
    return objectsIn(page?.items).map(({ name, version_id }) => ({ name: textOf(name), version: textIn(version_id) }))
  }

  /** Tells whether it deleted anything. */
  async purge(): Promise<boolean> {
    let deleted = false
    for (let page = await this.list(PAGE); page.length > 0; page = await this.list(PAGE, page.at(-1))) {
      const found = await Promise.all(page.map((object) => this.#delete(object)))
      deleted ||= found.includes(true)
    }
    return deleted
  }

  #delete(object: StoredObject): Promise<boolean> {
    const { name, version } = object
    if (name === '.' || name === '..') return this.#deleteInBulk(object)
    return this.#api.delete(objectPath(this.#container, name), { query: { 'version-id': version } })
  }

  /** A bulk delete has the name in its body. It cannot name a version, and a Swift without it ignores the request. */
  async #deleteInBulk(object: StoredObject): Promise<boolean> {
    const line = `${encodeURIComponent(this.#container)}/${object.name}\n`
    const options = { query: { 'bulk-delete': 'true' }, headers: { 'content-type': 'text/plain' }, idempotent: true }
    const answer = object.version ? {} : await this.#api.post([], line, options)
    if (answer['Number Deleted'] === 1 || answer['Number Not Found'] === 1) return answer['Number Deleted'] === 1
    const message = `The object "${object.name}" in the container "${this.#container}" cannot be named in a URL.`
    throw notEmpty(message, 'Delete it with a client that sends paths as they are, such as curl --path-as-is.', [
      object,
    ])
  }
}

function notEmpty(message: string, hint: string, objects: readonly StoredObject[]): Failure {
  const blockedBy = objects.map(({ name, version }) =>
    version ? { type: 'object_version', id: `${name}?version-id=${version}` } : { type: 'object', id: name },
  )
  return new Failure('InUse', message, { hint, blockedBy })
}

/** Ceph's gateway deletes no object of a container whose earlier versions go to a container that is gone. */
async function unlinkMissingArchive(context: HookContext, live: Headers): Promise<void> {
  const archive = live['x-versions-location']
  if (!archive || (await head(context, unescape(archive)))) return
  await swift(context).raw('POST', [context.id], {
    headers: { 'x-remove-versions-location': 'true' },
    idempotent: true,
  })
}

/** `live` is the container's headers. */
export async function deleteContainer(context: HookContext, live: Headers, purging: boolean): Promise<void> {
  const { id, clock } = context
  const api = swift(context)
  if (purging) await unlinkMissingArchive(context, live)
  // The header stays, as False, once versioning has been turned off again.
  const contents = new Contents(api, id, 'x-versions-enabled' in live)
  let lastProgress = clock.now()
  await poll(context, `container ${id} to be empty`, async () => {
    if (purging && (await contents.purge())) lastProgress = clock.now()
    const kept = purging ? [] : await contents.list(MAX_BLOCKERS)
    if (kept.length > 0) throw notEmpty(`The container "${id}" is not empty.`, EMPTY_IT, kept)
    try {
      await api.delete([id])
      return true
    } catch (error) {
      if (!hasStatus(error, 409)) throw error
      if (clock.now() - lastProgress < LISTING_LAG_MILLIS) return false
      const left = await contents.list(MAX_BLOCKERS)
      const hint =
        left.length > 0
          ? 'These objects are gone or have expired, and Swift still lists them. The delete works once it has caught up.'
          : "It lists no object. On Ceph's gateway, remove its old versions and unfinished uploads through the S3 API."
      throw notEmpty(`The container "${id}" still counts as not empty. ${error.message}`, hint, left)
    }
  })
}
