import type { ResourceContext, Sibling, Siblings } from '../../../engine/resource/resource-type.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { routerInterface } from '../../neutron/router-interface.ts'
import type { CallContext } from '../../common/hook-context.ts'
import { asObjectType, nativeContext, nativeTerms } from '../../alias/native.ts'

const joint = asObjectType(routerInterface)

/** An interface has no id of its own, so `find` tells whether it exists. */
async function locate(session: CallContext, router: string, subnet: string): Promise<ResourceContext<Cloud>> {
  const context = nativeContext(joint, session, nativeTerms(joint, { router, subnet }))
  const [id = ''] = (await joint.find?.(context)) ?? []
  return { ...context, id }
}

/** An OS::Neutron::FloatingIP of the stack that needs the interface is parked until the subnet has a router again. */
export async function leaveRouter(session: CallContext, router: string, subnet: string): Promise<void> {
  const context = await locate(session, router, subnet)
  if (context.id === '') return
  await joint.preserve?.(context, [])
  await joint.delete(context)
}

export async function joinRouter(session: CallContext, router: string, subnet: string): Promise<void> {
  const context = await locate(session, router, subnet)
  await joint.completeCreate?.({ ...context, id: context.id || (await joint.create(context)) })
}

/** What decides whether an elastic IP can reach an address in a VPC. */
export function routing(_: Sibling, siblings: Siblings): Sibling[] {
  return ['AWS::EC2::VPCGatewayAttachment', 'AWS::EC2::SubnetRouteTableAssociation'].flatMap((type) =>
    siblings.ofType(type),
  )
}
