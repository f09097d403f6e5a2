import { Failure } from '../../../engine/model/failure.ts'
import { objectIn } from '../../../openstack/http/fields.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { idOf, textOf } from '../../common/response.ts'
import { neutron } from './api.ts'

/** For a type that names none. `hint` says how to choose among several. */
export async function onlyExternalNetwork(context: HookContext, hint: string): Promise<string> {
  const query = { 'router:external': true, fields: 'id' }
  const [only, ...more] = (await neutron(context).list(['networks'], 'networks', { query })).map(idOf)
  if (only !== undefined && more.length === 0) return only
  const found = only === undefined ? 'none' : [only, ...more].join(', ')
  throw new Failure('Template', `this needs exactly one external network, and this project sees ${found}`, { hint })
}

/** The external network that a router leads to; empty for none, or for a router that is gone. */
export async function gatewayOf(context: HookContext, router: string): Promise<string> {
  return textOf(objectIn((await neutron(context).read('routers', router))?.external_gateway_info).network_id)
}

/** An empty network takes the gateway away. */
export async function setGateway(context: HookContext, router: string, network: string): Promise<void> {
  if ((await gatewayOf(context, router)) === network) return
  const gateway = network === '' ? {} : { network_id: network }
  await neutron(context).put(['routers', router], { router: { external_gateway_info: gateway } })
}
