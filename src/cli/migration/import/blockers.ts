const BOUND_TO_HEAT: readonly (readonly [RegExp, string])[] = [
  [/^AWS::IAM::AccessKey$/, "it is a credential of one of Heat's own users"],
  [/^AWS::ElasticLoadBalancing::LoadBalancer$/, 'Heat runs it on a server of its own, and the operator on Octavia'],
]

/** Why a resource of this type stops working once Heat has abandoned it, if it does. */
export function whyBoundToHeat(type: string): string | undefined {
  return BOUND_TO_HEAT.find(([pattern]) => pattern.test(type))?.[1]
}

/** A warning for a resource that can be adopted, but then behaves differently. */
export function adoptionWarning(path: string, type: string): string[] {
  if (type === 'OS::Heat::UpdateWaitConditionHandle') {
    return [`${path} is replaced by every update, as in Heat, so the first update waits for its signals again`]
  }
  if (!type.endsWith('::ScalingPolicy')) return []
  return [`${path} gets a new URL, under the operator's --signal-url: point whatever calls Heat's at it`]
}
