import { API_VERSION, GROUP, KIND } from '../../api/names.ts'
import type { LiveStack } from '../cluster/cluster.ts'

/** Paused, so that its input can be compared before anything runs. The operator's annotations belong to the old HeatStack. */
export function targetManifest({ metadata: { name, labels, annotations = {} }, spec }: LiveStack): object {
  const kept = Object.entries(annotations).filter(([key]) => !key.startsWith(`${GROUP}/`))
  const metadata = { name, labels, annotations: Object.fromEntries(kept) }
  return { apiVersion: API_VERSION, kind: KIND, metadata, spec: { ...spec, paused: true } }
}
