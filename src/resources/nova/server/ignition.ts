import { Failure } from '../../../engine/model/failure.ts'
import { dumps, JsonError, loads } from '../../../hot/value/json.ts'
import { fromPlain } from '../../../hot/value/plain.ts'
import { truthy } from '../../../hot/value/python.ts'
import { type Dict, isDict, isList, type Value } from '../../../hot/value/value.ts'

const PATHS = ['/var/lib/heat-cfntools/cfn-init-data', '/var/lib/cloud/data/cfn-init-data']

function parseIgnition(text: string): Dict | undefined {
  try {
    const config = loads(text)
    const section = isDict(config) ? config.get('ignition') : undefined
    return isDict(config) && isDict(section) && truthy(section.get('version') ?? null) ? config : undefined
  } catch (error) {
    if (error instanceof JsonError) return undefined
    throw error
  }
}

/** CoreOS has no cloud-init, so its agent's metadata becomes files of the config. Undefined for other user data. */
export function withIgnitionFiles(text: string, metadataJson: string): string | undefined {
  const config = parseIgnition(text)
  if (!config) return undefined
  const storage = config.get('storage') ?? new Map<string, Value>()
  const files = isDict(storage) ? (storage.get('files') ?? []) : undefined
  if (!isDict(storage) || !isList(files)) {
    const message = "the Ignition config's storage must be a map, and its files a list"
    throw new Failure('Template', message, { property: 'user_data' })
  }
  const root = { name: 'root' }
  const contents = { source: `data:,${encodeURIComponent(metadataJson)}`, verification: {} }
  const added = PATHS.map((path) =>
    fromPlain({ filesystem: 'root', group: root, path, user: root, contents, mode: 0o640 }),
  )
  return dumps(new Map(config).set('storage', new Map(storage).set('files', [...files, ...added])))
}
