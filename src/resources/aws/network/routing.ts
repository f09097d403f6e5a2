import type { ResourceContext } from '../../../engine/resource/context.ts'
import type { Sibling, Siblings } from '../../../engine/resource/resource-type.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { routerInterface } from '../../neutron/router-interface.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { asObjectType, nativeContext, nativeTerms } from '../../alias/native.ts'

const interfaceType = asObjectType(routerInterface)

/** An interface has no id of its own, so `find` tells whether it exists. */
async function findInterface(context: HookContext, router: string, subnet: string): Promise<ResourceContext<Cloud>> {
  const link = nativeContext(interfaceType, context, nativeTerms(interfaceType, { router, subnet }))
  const [id = ''] = (await interfaceType.find?.(link)) ?? []
  return { ...link, id }
}

/** An OS::Neutron::FloatingIP of the stack that needs the interface is parked until the subnet has a router again. */
export async function leaveRouter(context: HookContext, router: string, subnet: string): Promise<void> {
  const link = await findInterface(context, router, subnet)
  if (link.id === '') return
  await interfaceType.preserve?.(link, [])
  await interfaceType.delete(link)
}

export async function joinRouter(context: HookContext, router: string, subnet: string): Promise<void> {
  const link = await findInterface(context, router, subnet)
  await interfaceType.completeCreate?.({ ...link, id: link.id || (await interfaceType.create(link)) })
}

/** What decides whether an elastic IP can reach an address in a VPC. */
export function routingDependencies(_: Sibling, siblings: Siblings): Sibling[] {
  return ['AWS::EC2::VPCGatewayAttachment', 'AWS::EC2::SubnetRouteTableAssociation'].flatMap((type) =>
    siblings.ofType(type),
  )
}
