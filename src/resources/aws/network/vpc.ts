import { Failure } from '../../../engine/model/failure.ts'
import { string } from '../../../engine/resource/schema.ts'
import { objectIn } from '../../../openstack/http/fields.ts'
import { objectType } from '../../common/define.ts'
import { net } from '../../neutron/net.ts'
import { router } from '../../neutron/router.ts'
import { neutron } from '../../clients/neutron/api.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { idOf, textOf } from '../../common/response.ts'
import { asNeutronTags, neutronTags, NO_EQUIVALENT } from '../common/common-properties.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { Part, partId, withParts } from '../../alias/part.ts'

const ROUTER = 'router'

/** A VPC from outside the stack is known by Heat's rule: its router has the name of its network. */
export async function routerOfVpc(context: HookContext, network: string): Promise<string | undefined> {
  const peer = context.peer(network)
  const own = peer && partId(peer.data, ROUTER)
  if (own) return own
  const live = await neutron(context).read('networks', network)
  const query = { name: textOf(live?.name), fields: ['id', 'project_id'] }
  const named = query.name === '' ? [] : await neutron(context).list(['routers'], 'routers', { query })
  // An administrator sees the routers of every project.
  const routers = named
    .filter(({ project_id }) => project_id === live?.project_id || project_id === context.cloud.projectId)
    .map(idOf)
  if (routers.length <= 1) return routers[0]
  throw new Failure('Template', `network ${network} is no VPC: several routers have its name (${routers.join(', ')})`)
}

export async function networkOfSubnet(context: HookContext, subnet: string): Promise<string> {
  return textOf(objectIn((await neutron(context).get(['subnets', subnet])).subnet).network_id)
}

const properties = {
  CidrBlock: string('Becomes a tag. As in Heat, the subnets need not lie within it.'),
  InstanceTenancy: string('Whether its instances have hosts to themselves.')
    .oneOf('default', 'dedicated')
    .default('default')
    .unsupported(NO_EQUIVALENT),
  Tags: neutronTags,
}

const native = aliasType<typeof properties>(net, {
  toNative: ({ CidrBlock, Tags = [] }) => ({
    tags: asNeutronTags([...(CidrBlock ? [{ Key: 'CidrBlock', Value: CidrBlock }] : []), ...Tags]),
  }),
  origins: { tags: ['Tags', 'CidrBlock'] },
})

export const vpc = objectType({
  name: 'AWS::EC2::VPC',
  summary: "A Neutron network, and a router of the same name that joins its subnets. Its id is the network's.",
  properties,
  attributes: {},
  ...native,
  markers: withParts(native.markers, (context) => [new Part(context, ROUTER, router)]),
  adopted: async (context) => ({
    ...(await native.adopted(context)),
    ...(await new Part(context, ROUTER, router).recover({})),
  }),
  async completeCreate(context) {
    await Promise.all([native.completeCreate(context), new Part(context, ROUTER, router).create({})])
  },
  async check(context) {
    const [network, routing] = await Promise.all([native.check(context), new Part(context, ROUTER, router).check()])
    if (network.kind === 'missing' || routing.kind === 'ok' || routing.kind === 'changed') return network
    return routing.kind === 'unhealthy' ? routing : { kind: 'unhealthy', reason: "The VPC's router is gone" }
  },
  async delete(context) {
    new Part(context, ROUTER, router).noteLostRequest()
    await native.delete(context)
  },
  deleteLateParts: (context) => new Part(context, ROUTER, router).deleteDuplicates(),
  cleanUp: (context) => new Part(context, ROUTER, router).remove(),
})
