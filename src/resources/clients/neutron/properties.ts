import { boolean, listOf, map, reference, string } from '../../../engine/resource/schema.ts'

export const name = string('Defaults to a name made from the stack and the resource.').updatable()

export const adminStateUp = boolean('Whether it forwards traffic.').default(true).updatable()

export const valueSpecs = map('More fields for the request, sent as they are.').default({}).sentAs(false)

export const tags = listOf('Its tags.', string('A tag.')).updatable().sentAs(false)

export const qosPolicy = reference('neutron.qos_policy', 'Its QoS policy.').sentAs('qos_policy_id').updatable()
