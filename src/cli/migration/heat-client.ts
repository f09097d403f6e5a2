import { z } from 'zod'
import { loads } from '../../hot/value/json.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { type Dict, isDict } from '../../hot/value/value.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../../resources/cloud/cloud-failure.ts'
import type { Api, Cloud, UrlPath } from '../../resources/cloud/cloud.ts'
import { dictIn } from '../../client/text/documents.ts'
import { UserError } from '../../client/user-error.ts'
import { apiOf } from './connect.ts'

const listedShape = z.object({ id: z.string(), stack_name: z.string(), project: z.string().optional() })
const stackShape = z.object({
  stack_status: z.string(),
  stack_owner: z.string().nullish(),
  description: z.string().nullish(),
  tags: z.array(z.string()).nullish(),
  disable_rollback: z.boolean().default(true),
  timeout_mins: z.number().nullish(),
  creation_time: z.string(),
  updated_time: z.string().nullish(),
})
const resourceShape = z.object({
  resource_name: z.string(),
  resource_type: z.string(),
  resource_status: z.string(),
  physical_resource_id: z.string().nullish(),
  creation_time: z.string().nullish(),
  required_by: z.array(z.string()).default([]),
  links: z.array(z.object({ rel: z.string(), href: z.string() })).default([]),
})

export interface StackAddress {
  readonly name: string
  readonly id: string
}
export type HeatStackSummary = z.infer<typeof stackShape>
export type HeatResource = z.infer<typeof resourceShape>

function parsed<T>(shape: z.ZodType<T>, data: unknown): T {
  const { data: result, error } = shape.safeParse(data)
  if (error) throw new UserError(`Heat's answer is not as expected: ${z.prettifyError(error)}`)
  return result
}

/** Heat redirects a path that lacks the stack's name or its id, and our client follows no redirects. */
function pathTo({ name, id }: StackAddress, ...rest: string[]): UrlPath {
  return ['stacks', name, id, ...rest]
}

export function nestedStackOf({ links }: HeatResource): StackAddress | undefined {
  const href = links.find(({ rel }) => rel === 'nested')?.href
  const [name, id] = href?.split('/').slice(-2).map(decodeURIComponent) ?? []
  return name && id ? { name, id } : undefined
}

/** A read-only client for Heat's API. */
export class HeatClient {
  readonly #api: Api
  readonly #project: string

  constructor(cloud: Cloud) {
    this.#api = apiOf(cloud, 'orchestration')
    this.#project = cloud.projectId
  }

  /** The project's stacks, without nested ones. They are filtered here, since Heat shows an administrator every project's. */
  async stacks(filter: { readonly name?: string; readonly id?: string } = {}): Promise<StackAddress[]> {
    const listed = await this.#api.list(['stacks'], 'stacks', { query: { ...filter, show_hidden: true } })
    return parsed(z.array(listedShape), listed)
      .filter(({ project = this.#project }) => project === this.#project)
      .map(({ stack_name: name, id }) => ({ name, id }))
  }

  async find(nameOrId: string): Promise<StackAddress | undefined> {
    const named = (await this.stacks({ name: nameOrId })).find(({ name }) => name === nameOrId)
    return named ?? (await this.stacks({ id: nameOrId })).find(({ id }) => id === nameOrId)
  }

  async show(stack: StackAddress): Promise<HeatStackSummary> {
    return parsed(stackShape, (await this.#api.get(pathTo(stack), { query: { resolve_outputs: false } })).stack)
  }

  async resources(stack: StackAddress, depth = 0): Promise<HeatResource[]> {
    const query = { nested_depth: depth }
    return parsed(z.array(resourceShape), await this.#api.list(pathTo(stack, 'resources'), 'resources', { query }))
  }

  /** Null if Heat cannot resolve it. */
  async attribute(stack: StackAddress, resource: string, name: string): Promise<JsonObject[string]> {
    const shown = await this.#api.get(pathTo(stack, 'resources', resource), { query: { with_attr: name } })
    return objectIn(objectIn(shown.resource).attributes)[name]
  }

  /** A handle keeps its signals here, and a server the settings of its agent. */
  async metadata(stack: StackAddress, resource: string): Promise<Dict> {
    return dictIn((await this.#exact(pathTo(stack, 'resources', resource, 'metadata'))).get('metadata'))
  }

  async deploymentOutputs(id: string): Promise<Dict> {
    const deployment = (await this.#exact(['software_deployments', id])).get('software_deployment')
    return dictIn(dictIn(deployment).get('output_values'))
  }

  /** What a resource was last created or updated with. Only its events have that, and Heat purges old ones. */
  async appliedProperties(stack: StackAddress, resource: string): Promise<JsonObject> {
    const path = pathTo(stack, 'resources', resource, 'events')
    const query = { resource_status: 'COMPLETE', sort_keys: 'event_time', sort_dir: 'desc', limit: 1 }
    const [event] = parsed(z.array(z.object({ id: z.string() })), (await this.#api.get(path, { query })).events)
    return event ? objectIn(objectIn((await this.#api.get([...path, event.id])).event).resource_properties) : {}
  }

  async #exact(path: UrlPath): Promise<Dict> {
    return dictIn(loads((await this.#api.raw('GET', path)).text))
  }

  /** Keeps the order of keys, and integers apart from floats, because template functions depend on both. */
  async document(stack: StackAddress, part: 'template' | 'environment' | 'files' | 'export'): Promise<Dict> {
    const value = loads((await this.#api.raw('GET', pathTo(stack, part))).text)
    if (!isDict(value)) throw new UserError(`Heat's answer for the ${part} of stack ${stack.name} is not a JSON object`)
    return value
  }

  /** Only a stack's export shows hidden parameters, and only a Heat that allows abandoning stacks gives one. */
  async unmaskedEnvironment(stack: StackAddress): Promise<Dict | undefined> {
    try {
      const environment = (await this.document(stack, 'export')).get('environment')
      return isDict(environment) ? environment : undefined
    } catch (error) {
      if (hasStatus(error, 400, 403, 404)) return undefined
      throw error
    }
  }
}
