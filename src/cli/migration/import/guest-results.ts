import { dictIn } from '../../../client/text/documents.ts'
import type { AdoptEntry } from '../../../engine/model/desired-state.ts'
import { Failure } from '../../../engine/model/failure.ts'
import { dumps, loads } from '../../../hot/value/json.ts'
import type { Dict, Value } from '../../../hot/value/value.ts'
import type { HeatClient, HeatResource, StackAddress } from '../heat-client.ts'

export interface LocatedResource {
  readonly stack: StackAddress
  readonly resource: HeatResource
}

type Secrets = Record<string, string>

/** Each resource that uses a handle costs two requests, and the first one nearly always has its URL. */
const MAX_USERS_SEARCHED = 20

async function textAttribute(heat: HeatClient, { stack, resource }: LocatedResource, name: string): Promise<string> {
  const value = await heat.attribute(stack, resource.resource_name, name)
  return typeof value === 'string' ? value : ''
}

/** Heat signs a CloudFormation URL anew each time that it is asked, so it is taken from a resource that was given it. */
async function signedUrl(heat: HeatClient, { stack, resource }: LocatedResource): Promise<string | undefined> {
  const ending = `${stack.id}/resources/${resource.resource_name}?`
  for (const user of resource.required_by.slice(0, MAX_USERS_SEARCHED)) {
    const urls = JSON.stringify(await heat.appliedProperties(stack, user)).match(/https?:\/\/[^\s"'\\]+/g)
    const url = urls?.find((each) => each.replaceAll('%2F', '/').includes(ending))
    if (url !== undefined) return url
  }
  return undefined
}

async function addressOfNativeHandle(heat: HeatClient, handle: LocatedResource): Promise<Secrets> {
  const url = await textAttribute(heat, handle, 'endpoint')
  if (url !== '') {
    const [token, command] = [await textAttribute(heat, handle, 'token'), await textAttribute(heat, handle, 'curl_cli')]
    return { url, token, curl_cli: command }
  }
  const current = dictIn(loads((await textAttribute(heat, handle, 'signal')) || 'null')).get('alarm_url')
  return typeof current === 'string' ? { url: (await signedUrl(heat, handle)) ?? current } : {}
}

/** CloudFormation's handles spell the same fields with capitals. */
async function signalsInMetadata(heat: HeatClient, { stack, resource }: LocatedResource): Promise<Dict> {
  const signals = [...(await heat.metadata(stack, resource.resource_name))]
  return new Map(
    signals.map(([id, fields]) => [id, new Map([...dictIn(fields)].map(([key, value]) => [key.toLowerCase(), value]))]),
  )
}

/** These signals are in Swift, and only the data of the handle's condition shows them. */
async function signalsInSwift(heat: HeatClient, handle: LocatedResource): Promise<Dict> {
  const { stack, resource } = handle
  const condition = (await heat.resources(stack)).find(
    ({ resource_name: name, resource_type: type }) =>
      resource.required_by.includes(name) && type.endsWith('SwiftSignal'),
  )
  const text = condition && (await textAttribute(heat, { stack, resource: condition }, 'data'))
  const succeeded = (data: Value): Dict => new Map(Object.entries({ status: 'SUCCESS', reason: '', data }))
  return new Map([...dictIn(loads(text || 'null'))].map(([id, data]) => [id, succeeded(data)]))
}

function handleEntry(secrets: Secrets, signals: Dict): AdoptEntry {
  return { ...(Object.keys(secrets).length > 0 && { secrets }), reported: { signals: dumps(signals) } }
}

/** A handle's URL and signals, or a deployment's outputs. Undefined for any other type. Throws Failure. */
export async function guestResults(
  heat: HeatClient,
  type: string,
  located: LocatedResource,
): Promise<AdoptEntry | undefined> {
  if (type === 'OS::Heat::WaitConditionHandle') {
    return handleEntry(await addressOfNativeHandle(heat, located), await signalsInMetadata(heat, located))
  }
  if (type.endsWith('WaitConditionHandle')) {
    const url = await signedUrl(heat, located)
    return handleEntry(url === undefined ? {} : { url }, await signalsInMetadata(heat, located))
  }
  if (type === 'OS::Heat::SwiftSignalHandle') {
    const url = await textAttribute(heat, located, 'endpoint')
    if (url === '') throw new Failure('Template', 'Heat does not reveal its endpoint')
    return handleEntry({ url }, await signalsInSwift(heat, located))
  }
  if (!/(Software|Structured)Deployment$/.test(type)) return undefined
  // A deployment whose actions have not come up yet has no id.
  const { physical_resource_id: id } = located.resource
  return { reported: { outputs: dumps(id ? await heat.deploymentOutputs(id) : new Map()) } }
}

/** Whether Heat has set up the machine's os-collect-config to ask it for deployments. */
export async function pollsHeat(
  heat: HeatClient,
  type: string,
  { stack, resource }: LocatedResource,
): Promise<boolean> {
  if (type !== 'OS::Nova::Server') return type === 'OS::Heat::DeployedServer'
  return (await heat.metadata(stack, resource.resource_name)).has('os-collect-config')
}
