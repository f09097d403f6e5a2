import { Failure } from '../../engine/model/failure.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { isHttpStatus, OpenStackError } from '../../openstack/http/error.ts'
import { objectIn, textIn } from '../../openstack/http/fields.ts'
import { type Caller, readOnlyCaller } from '../../openstack/http/http.ts'
import type { Query } from '../../openstack/client/paging.ts'
import { collectionOf } from '../../openstack/session/services.ts'
import { FEATURE, lacksExtension } from './features.ts'
import type { LookupKind } from './lookup-kind.ts'
import type { Project } from './project.ts'

/** Long enough for the members of a group to share one answer. */
const KEEP_MILLIS = 2000
const KEEP_RARELY_CHANGING_MILLIS = 10_000
const MAX_MATCHES_SHOWN = 10
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i
/** Text that can only be one segment of a path, even after a server has decoded it, and is no list's name. */
const PLAIN_ID = /^(?!detail$)\w[\w-]{0,254}$/

interface LookupContext {
  readonly project: Project
  readonly kind: LookupKind
  readonly caller: Caller
}

interface QualifiedName {
  readonly name: string
  readonly domainId?: string
}

async function* candidates({ project, kind, caller }: LookupContext, query: Query): AsyncGenerator<JsonObject[]> {
  const { client } = project.service(kind.service)
  const { plural } = collectionOf(client.facts, kind.collection)
  const call = { path: kind.collection.split('/'), query, microversion: kind.microversion }
  for await (const page of client.pages(plural, call, caller)) {
    yield kind.normalize ? page.map(kind.normalize) : page
  }
}

async function byId({ project, kind, caller }: LookupContext, id: string): Promise<JsonObject[]> {
  if (kind.normalize || !(kind.anyId ? PLAIN_ID : UUID).test(id)) return []
  const item = await project.service(kind.service).batches.read(kind.collection, id, caller)
  return item ? [item] : []
}

function named(
  items: readonly JsonObject[],
  { project, kind }: LookupContext,
  { name, domainId }: QualifiedName,
): JsonObject[] {
  const inDomain = items.filter((item) => !domainId || (item.domain_id ?? objectIn(item.domain).id) === domainId)
  const exact = inDomain.filter((item) => item.name === name)
  const own = exact.filter((item) => (item.project_id ?? item.tenant_id) === project.scope.projectId)
  if (kind.preferOwn && own.length > 0) return own
  if (exact.length > 0 || !kind.anyCase) return exact
  return inDomain.filter((item) => textIn(item.name)?.toLowerCase() === name.toLowerCase())
}

/** An id wins over a name. */
function matching(items: readonly JsonObject[], lookup: LookupContext, wanted: QualifiedName): JsonObject[] {
  const sameId = items.filter(({ id }) => id === wanted.name)
  return sameId.length > 0 ? sameId : named(items, lookup, wanted)
}

async function findInCloud(lookup: LookupContext, wanted: QualifiedName): Promise<JsonObject[]> {
  const { filter } = lookup.kind
  const first = filter ? await byId(lookup, wanted.name) : []
  if (first.length > 0) return first
  const found: JsonObject[][] = []
  const query = { ...filter?.(wanted.name), domain_id: wanted.domainId }
  for await (const page of candidates(lookup, query)) found.push(page)
  const matches = matching(found.flat(), lookup, wanted)
  // A list leaves out some that may be used by id, such as a flavor that is being retired.
  return matches.length > 0 || filter ? matches : byId(lookup, wanted.name)
}

/** Keystone shows a member little but the token's own user and project, so any other id is taken on trust. */
async function findMatches(lookup: LookupContext, wanted: QualifiedName): Promise<JsonObject[]> {
  const { kind, project } = lookup
  const own = matching(kind.inToken?.(project.tokenDetails) ?? [], lookup, wanted)
  if (own.length > 0) return own
  try {
    return await findInCloud(lookup, wanted)
  } catch (error) {
    if (!isHttpStatus(error, 403)) throw error
    if (kind.service === 'identity' && UUID.test(wanted.name)) return [{ id: wanted.name }]
    throw new Failure('Template', `This user may not look up the ${kind.noun} "${wanted.name}". ${error.message}`, {
      requestId: error.facts.requestId,
      hint: 'Give its id instead of its name, or use credentials that may see it.',
    })
  }
}

async function notFoundFailure(lookup: LookupContext, name: string): Promise<Failure> {
  let advice = ''
  try {
    const page = UUID.test(name) ? undefined : await candidates(lookup, { limit: 200 }).next()
    const items = page && !page.done ? page.value : []
    advice = didYouMean(
      name,
      items.flatMap((item) => textIn(item.name) ?? []),
    )
  } catch (error) {
    // The suggestion is a courtesy: failing to make one must not hide the cause.
    if (!(error instanceof OpenStackError)) throw error
  }
  return new Failure('Template', `The ${lookup.kind.noun} "${name}" was not found.${advice}`, {
    hint: 'Give the name or id of one that this project can use.',
  })
}

async function parseQualifiedName({ project, kind, caller }: LookupContext, text: string): Promise<QualifiedName> {
  const [, name, domain] = (kind.inDomain ? /^([^{]+)\{(.+)\}$/.exec(text) : undefined) ?? []
  return name && domain ? { name, domainId: await lookUp(project, 'keystone.domain', domain, caller) } : { name: text }
}

/** The URL is the user's text, so it is never followed: only its id is used, at the catalog's endpoint. */
async function checkUrl(lookup: LookupContext, url: string): Promise<string> {
  if ((await byId(lookup, url.replace(/\/$/, '').split('/').at(-1) ?? '')).length > 0) return url
  throw new Failure('Template', `The ${lookup.kind.noun} "${url}" was not found.`, {
    hint: 'Give the URL of one that this project can use.',
  })
}

async function resolve(lookup: LookupContext, text: string): Promise<string> {
  const { project, kind, caller } = lookup
  const { client } = project.service(kind.service)
  if (kind.extension && !(await client.supports(kind.extension, caller))) {
    throw new Failure(
      'Template',
      `Cannot use the ${kind.noun} "${text}": ${client.facts.title} lacks the extension ${kind.extension}`,
    )
  }
  if (kind.byUrl) return checkUrl(lookup, text)
  if (kind.madeOnUse) {
    await requireFeature(project, kind.service, caller)
    if (kind.madeOnUse.pattern.test(text)) return text
    throw new Failure('Template', `"${text}" cannot be the name of a ${kind.noun}. A name has ${kind.madeOnUse.rule}.`)
  }
  // Every unnamed object would match.
  const matches = text === '' ? [] : await findMatches(lookup, await parseQualifiedName(lookup, text))
  const ids = [...new Set(matches.flatMap(({ id }) => textIn(id) ?? []))].toSorted()
  const [id] = ids
  if (id === undefined) throw await notFoundFailure(lookup, text)
  if (ids.length === 1) return id
  const shown = ids.slice(0, MAX_MATCHES_SHOWN).join(', ') + (ids.length > MAX_MATCHES_SHOWN ? ', ...' : '')
  throw new Failure(
    'Template',
    `The ${kind.noun} name "${text}" is ambiguous; it has ${ids.length} matches: ${shown}`,
    {
      hint: 'Give the id of the one that you mean.',
    },
  )
}

/** The id for a name or id, by the name of Heat's custom constraint. A key pair's id is its name. */
export async function lookUp(project: Project, constraint: string, text: string, caller: Caller): Promise<string> {
  const kind = project.catalogue.lookups.get(constraint)
  if (constraint === 'test_constr' || (kind?.allowsEmpty && text === '')) return text
  if (constraint === FEATURE) return requireFeature(project, text, caller).then(() => text)
  if (!kind) {
    throw new Failure('Template', `Cannot check "${text}" as ${constraint}: the operator does not support that service`)
  }
  const key = `${constraint} ${project.writes.count(kind.service, kind.collection.split('/'))} ${text}`
  return project.names.run(
    key,
    kind.rarelyChanges ? KEEP_RARELY_CHANGING_MILLIS : KEEP_MILLIS,
    caller.signal,
    (shared) => resolve({ project, kind, caller: readOnlyCaller(caller.owner, shared) }, text),
  )
}

/** The names of Nova's zones. */
export async function availabilityZones(project: Project, caller: Caller): Promise<string[]> {
  const { client } = project.service('compute')
  const zones = await client.list('availabilityZoneInfo', { path: ['os-availability-zone'] }, caller)
  return zones.flatMap(({ zoneName }) => textIn(zoneName) ?? [])
}

/** Throws Failure if the cloud lacks what `feature` named. */
async function requireFeature(project: Project, value: string, caller: Caller): Promise<void> {
  const [service = '', extension] = value.split('/')
  const { client } = project.service(service)
  await client.url([], caller).catch((error: unknown) => {
    if (!(error instanceof OpenStackError) || error.kind !== 'settings') throw error
    throw new Failure('Template', `${error.message}. ${error.facts.hint ?? ''}`.trim())
  })
  if (extension !== undefined && !(await client.supports(extension, caller)))
    throw lacksExtension(client.facts.title, extension)
}
