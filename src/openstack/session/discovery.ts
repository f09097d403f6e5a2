import type { JsonObject } from '../../hot/value/plain.ts'
import { isHttpStatus, OpenStackError } from '../http/error.ts'
import { objectIn, objectsIn, textIn } from '../http/fields.ts'
import type { ServiceFacts } from './services.ts'

export interface DiscoveredEndpoint {
  /** With the version and, where needed, the project. No trailing slash. */
  readonly base: string
  /** No version document was found. That may be temporary, so the result is cached only briefly. */
  readonly guessed?: boolean
  /** Undefined if the service has none. */
  readonly microversions?: { readonly min: string; readonly max: string; readonly usual: string }
}

const MICROVERSION = /^\d+\.\d+$/

export function isMicroversion(text: string | undefined): text is string {
  return text !== undefined && MICROVERSION.test(text)
}

/** 2.9 is older than 2.10. */
export function atLeast(version: string, wanted: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  const [wantedMajor = 0, wantedMinor = 0] = wanted.split('.').map(Number)
  return major === wantedMajor ? minor >= wantedMinor : major > wantedMajor
}

/** A catalog URL is a root, then perhaps a version, then perhaps a project. */
function split(url: URL, projectId: string): { root: string; version?: string; project: string } {
  const segments = url.pathname.split('/').filter(Boolean)
  const project = segments.at(-1)?.endsWith(projectId) ? `/${segments.pop()}` : ''
  const version = /^v\d+(\.\d+)?$/.test(segments.at(-1) ?? '') ? segments.pop() : undefined
  return { root: [url.origin, ...segments].join('/'), version, project }
}

function versionIn(document: JsonObject, wanted: string): JsonObject | undefined {
  const listed = [...objectsIn(document.versions), ...objectsIn(objectIn(document.versions).values)]
  return [objectIn(document.version), ...listed].find(({ id }) => id === wanted || textIn(id)?.startsWith(`${wanted}.`))
}

/** The links in a version document are not used: behind a proxy they often name an internal host. */
async function describeVersion(
  root: string,
  wanted: string,
  get: (url: URL) => Promise<JsonObject>,
): Promise<JsonObject | undefined> {
  for (const url of [`${root}/${wanted}/`, `${root}/`]) {
    try {
      const version = versionIn(await get(new URL(url)), wanted)
      if (version) return version
    } catch (error) {
      // Some providers' gateways publish the API and not its version documents.
      const gateway = error instanceof OpenStackError && error.kind === 'malformed'
      if (!gateway && !isHttpStatus(error, 400, 401, 403, 404, 405)) throw error
    }
  }
  return undefined
}

/** A gateway that has lost its route also hides the version documents, and a guess would then be wrong. */
async function requireRoute(base: string, get: (url: URL) => Promise<JsonObject>): Promise<void> {
  try {
    // Every service that has microversions has this.
    await get(new URL(`${base}/limits`))
  } catch (error) {
    if (!(error instanceof OpenStackError) || error.facts.unrouted) throw error
  }
}

function negotiate(version: JsonObject | undefined, newest: string): DiscoveredEndpoint['microversions'] {
  const max = textIn(version?.version) ?? textIn(version?.max_version)
  const min = textIn(version?.min_version)
  if (!isMicroversion(max) || !isMicroversion(min)) return undefined
  return { min, max, usual: atLeast(newest, max) ? max : atLeast(newest, min) ? newest : min }
}

export async function discover(
  facts: ServiceFacts,
  url: URL,
  projectId: string,
  get: (url: URL) => Promise<JsonObject>,
): Promise<DiscoveredEndpoint> {
  const { root, version, project } = split(url, projectId)
  if (facts.verbatim) return { base: url.origin + url.pathname.replace(/\/+$/, '') }
  if (!facts.microversions) return { base: `${root}/${facts.version}${project}` }
  const described = await describeVersion(root, facts.version, get)
  const microversions = negotiate(described, facts.microversions.newest)
  const needsProject = facts.projectUntil && !(version && atLeast(microversions?.max ?? '0.0', facts.projectUntil))
  const suffix = project || (needsProject ? `/${encodeURIComponent(projectId)}` : '')
  const base = `${root}/${described ? facts.version : (version ?? facts.version)}${suffix}`
  if (!described) await requireRoute(base, get)
  return { base, microversions, guessed: !described }
}
