import { z } from 'zod'
import { clip } from '../api/clip.ts'
import type { FluxKind } from '../api/source-spec.ts'
import { hasCode, type KubeClient } from '../kube/client.ts'
import { type KubeObject, type ObjectName, pathOf } from '../kube/objects.ts'

const GROUP = 'source.toolkit.fluxcd.io'
/** Flux has served Bucket as v1 since 2.4, and OCIRepository since 2.6. */
const VERSIONS = ['v1', 'v1beta2']
const PLURALS: Readonly<Record<FluxKind, string>> = {
  GitRepository: 'gitrepositories',
  OCIRepository: 'ocirepositories',
  Bucket: 'buckets',
}
const MESSAGE_LENGTH = 512

export type ObjectFinder = Pick<KubeClient, 'findShared'>

export interface FluxSourceName extends ObjectName {
  readonly kind: FluxKind
}

/** The tar.gz that source-controller has made of a source. Whoever may write the source's status chooses both texts. */
export interface Artifact {
  readonly source: FluxSourceName
  readonly url: string
  /** Such as `sha256:` and the digest in hex. */
  readonly digest: string
}

export type FluxSourceState = { readonly artifact: Artifact } | { readonly problem: string }

const conditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().default('no reason'),
  message: z.string().default(''),
})
const sourceSchema = z.object({
  spec: z.object({ suspend: z.boolean().optional() }).optional(),
  status: z
    .object({
      observedGeneration: z.number().optional(),
      conditions: z.array(conditionSchema).optional(),
      artifact: z.object({ url: z.string().optional(), digest: z.string().optional() }).optional(),
    })
    .optional(),
})
const discoverySchema = z.object({ resources: z.array(z.object({ name: z.string() })) })

function stateOf(source: FluxSourceName, object: KubeObject): FluxSourceState {
  const has = (problem: string): FluxSourceState => ({ problem: `${source.kind} "${source.name}" ${problem}` })
  const { data } = sourceSchema.safeParse(object)
  if (!data) return has("has a status that is not in Flux's format")
  const { generation = 0 } = object.metadata
  const { observedGeneration = generation, conditions, artifact } = data.status ?? {}
  const ready = conditions?.find(({ type }) => type === 'Ready')
  // Ready is Unknown while Flux builds the next artifact, and the last one is good until then.
  if (ready?.status === 'False')
    return has(`is not Ready: ${clip(`${ready.reason}: ${ready.message}`, MESSAGE_LENGTH)}`)
  if (!artifact?.url) return has("has no artifact yet; check that Flux's source-controller is running")
  // One commit may change both a source's tag and the stack's parameters. Flux does not look at a suspended source.
  if (observedGeneration < generation && !data.spec?.suspend)
    return has('is not Ready: Flux has yet to fetch its new spec')
  const { url, digest = '' } = artifact
  if (/^sha(256|384|512):[\da-f]+$/.test(digest)) return { artifact: { source, url, digest } }
  return has('has an artifact without a sha256, sha384 or sha512 digest, so it cannot be verified')
}

async function isInstalled(client: ObjectFinder, kind: FluxKind): Promise<boolean> {
  const lists = await Promise.all(VERSIONS.map((version) => client.findShared(`/apis/${GROUP}/${version}`)))
  return lists.some((list) =>
    discoverySchema.safeParse(list).data?.resources.some(({ name }) => name === PLURALS[kind]),
  )
}

export async function readFluxSource(client: ObjectFinder, source: FluxSourceName): Promise<FluxSourceState> {
  const { kind, name, namespace } = source
  try {
    for (const version of VERSIONS) {
      const object = await client.findShared(
        pathOf({ apiVersion: `${GROUP}/${version}`, plural: PLURALS[kind] }, source),
      )
      if (object) return stateOf(source, object)
    }
    if (await isInstalled(client, kind)) return { problem: `there is no ${kind} "${name}" in namespace ${namespace}` }
    const crd = `${PLURALS[kind]}.${GROUP}`
    return { problem: `${kind} "${name}" cannot exist without the CRD ${crd}; install Flux's source-controller` }
  } catch (error) {
    if (hasCode(error, 403)) return { problem: error.message }
    throw error
  }
}

/**
 * The artifact's path on source-controller, which serves every namespace's artifacts to anyone. Throws if the status
 * points at anything but a file in the source's own folder.
 */
export function ownArtifactPath({ source, url }: Artifact): string {
  const folder = `/${source.kind.toLowerCase()}/${source.namespace}/${source.name}/`
  const { pathname } = new URL(url)
  const file = pathname.startsWith(folder) ? pathname.slice(folder.length) : ''
  if (/^([\w.:-]|%3A)+\.tar\.gz$/i.test(file)) return pathname
  throw new Error(`it is not a tar.gz in ${folder}, where Flux keeps this ${source.kind}'s artifacts`)
}
