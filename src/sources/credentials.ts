import type { CloudAccess } from '../engine/model/desired-state.ts'
import { Failure } from '../engine/model/failure.ts'
import { EncodingError } from '../hot/value/encoding.ts'
import type { Clouds } from '../resources/cloud/clouds.ts'
import type { Cloud } from '../resources/cloud/cloud.ts'
import type { Spec } from '../api/spec.ts'
import { SourceError } from './source-error.ts'
import { decodeCredentialKeys } from './credential-keys.ts'
import type { ObjectReader } from './object-reader.ts'

const FIELD = 'spec.cloud.secretRef'

/** Undefined when the spec names no Secret, or the Secret does not exist. */
export async function readCredentials(
  reader: ObjectReader,
  clouds: Clouds,
  { cloud }: Spec,
  owner: string,
): Promise<CloudAccess<Cloud> | undefined> {
  const contents = cloud && (await reader.find(FIELD, 'Secret', cloud.secretRef.name))
  if (!cloud || !contents) return undefined
  try {
    return clouds.access({ keys: decodeCredentialKeys(contents), name: cloud.name, region: cloud.region }, owner)
  } catch (error) {
    if (!(error instanceof Failure || error instanceof EncodingError)) throw error
    const hint = error instanceof Failure ? error.details.hint : undefined
    const problem = hint ? `${error.message.replace(/(?<![.?])$/, '.')} ${hint}` : error.message
    const message = `${FIELD}: Secret "${cloud.secretRef.name}": ${problem}`
    throw new SourceError({ reason: 'Invalid', category: 'Credentials', message })
  }
}

export function missingCredentials(secret: string, namespace: string): SourceError {
  const message = `${FIELD}: there is no Secret "${secret}" in namespace ${namespace}`
  return new SourceError({ reason: 'SourceNotReady', category: 'Credentials', message, outlook: 'unknown' })
}
