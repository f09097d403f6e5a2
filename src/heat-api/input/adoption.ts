import type { PlannedStack } from '../../engine/index.ts'
import type { AdoptEntry } from '../../engine/model/desired-state.ts'
import { nameOf } from '../../engine/model/path.ts'
import { dumps } from '../../hot/value/json.ts'
import { type Dict, isDict, isList, stringAt } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { invalidStack } from '../protocol/errors.ts'
import { dictAt } from '../reading/environment.ts'
import { UUID } from '../stacks/names.ts'
import type { RequestBody } from './request-body.ts'

const SECRETS = ['value', 'private_key', 'secret', 'url', 'token', 'curl_cli']
const REPORTED = ['signals', 'outputs']

/** An abandon document in the terms of `spec.adopt`, by resource path. */
export interface Adoption {
  readonly ids: Map<string, string>
  readonly values: Map<string, AdoptEntry>
  /** The template's resources that the document lacks. */
  readonly missing: string[]
}

/** The document has the stack's input, and the request may add to it. */
export function withAdoptedInput(body: RequestBody, data: Dict): RequestBody {
  const template = data.get('template')
  if (!isDict(template)) throw invalidStack('The adopt data has no template.')
  const environment = dictAt(data, 'environment')
  const tags = data.get('tags')
  return {
    ...body,
    template: dumps(template),
    environment: body.environment === undefined || body.environment === '{}' ? dumps(environment) : body.environment,
    parameters: new Map([...dictAt(environment, 'parameters'), ...(body.parameters ?? [])]),
    files: new Map([...dictAt(data, 'files'), ...(body.files ?? [])]),
    tags: body.tags ?? (isList(tags) ? tags.filter((tag) => typeof tag === 'string') : undefined),
  }
}

function textsIn(data: Dict, keys: readonly string[]): Record<string, string> | undefined {
  const found = keys.flatMap((key) => [stringAt(data, key)].flatMap((text) => (text ? [[key, text] as const] : [])))
  return found.length > 0 ? Object.fromEntries(found) : undefined
}

function nestedEntry(resource: Dict, name: string, scales: boolean): AdoptEntry {
  const [id = '', stackName] = [
    stringAt(resource, 'id') ?? stringAt(resource, 'resource_id'),
    stringAt(resource, 'name'),
  ]
  return {
    id: UUID.test(id) ? id : undefined,
    name: stackName === name ? undefined : stackName,
    members: scales ? [...dictAt(resource, 'resources').keys()] : undefined,
    removed: stringAt(dictAt(resource, 'resource_data'), 'name_blacklist')?.split(',').filter(Boolean),
  }
}

/** Only the plan knows each resource's type once the registry has been applied. */
export function adoptionOf(
  planned: PlannedStack,
  data: Dict,
  into: Adoption = { ids: new Map(), values: new Map(), missing: [] },
): Adoption {
  for (const { path, builtinType, nested } of planned.members) {
    const resource = dictAt(data, 'resources').get(nameOf(path))
    const type = catalogue.types.get(builtinType)
    if (!isDict(resource)) into.missing.push(path)
    else if (nested) {
      into.values.set(path, nestedEntry(resource, nameOf(path), type?.kind === 'composite' && type.scales === true))
      adoptionOf(nested, resource, into)
    } else {
      const [id, stored] = [stringAt(resource, 'resource_id'), dictAt(resource, 'resource_data')]
      const generated = { secrets: textsIn(stored, SECRETS), reported: textsIn(stored, REPORTED) }
      if (type?.kind === 'object' && id) into.ids.set(path, id)
      else if (type?.kind === 'object') into.missing.push(path)
      if (type?.kind === 'local')
        into.values.set(path, { ...generated, ...(id && (UUID.test(id) ? { id } : { name: id })) })
      else if (generated.secrets ?? generated.reported) into.values.set(path, generated)
    }
  }
  return into
}
