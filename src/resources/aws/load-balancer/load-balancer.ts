import { objectIn } from '../../../openstack/http/fields.ts'
import { objectType } from '../../common/define.ts'
import { feature } from '../../cloud/features.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { octavia } from '../../octavia/lock.ts'
import { readData, saveData } from '../../common/resource-data.ts'
import { textOf, textsOf } from '../../common/response.ts'
import { asStrings } from '../common/common-properties.ts'
import { adoptParts } from './adoption.ts'
import { checkParts, createListeners, octaviaType, part, removeParts, setMembers } from './parts.ts'
import { LOAD_BALANCER, ON_OVN } from './pools.ts'
import { chooseProvider, isOnOvn } from './provider.ts'
import { type BalancerContext, balancerAttributes, balancerProperties, validateBalancer } from './schema.ts'
import { SUBNET, subnetFor } from './subnet.ts'
import { partKeys, withParts } from '../../alias/part.ts'
import { aliasType } from '../../alias/alias-type.ts'
import { resourceName } from '../../common/resource-name.ts'

/** The security groups that it has added to its port. */
const GROUPS = 'groups'

function groupsOf(context: BalancerContext): Promise<string[]> {
  const names = asStrings(context.properties.SecurityGroups)
  return Promise.all(names.map((name) => context.lookup('neutron.security_group', name)))
}

/** The provider's own groups stay. */
async function setGroups(context: BalancerContext): Promise<void> {
  const wanted = await groupsOf(context)
  const earlier = textsOf(readData(context, GROUPS))
  if (wanted.length === 0 && earlier.length === 0) return
  const live = objectIn((await octavia(context).get(['lbaas', 'loadbalancers', context.id])).loadbalancer)
  const path = ['ports', textOf(live.vip_port_id)]
  const present = textsOf(objectIn((await neutron(context).get(path)).port).security_groups)
  await saveData(context, GROUPS, [...new Set([...earlier, ...wanted])])
  const groups = new Set([...present.filter((id) => !earlier.includes(id)), ...wanted])
  await neutron(context).put(path, { port: { security_groups: [...groups] } })
  await saveData(context, GROUPS, wanted)
}

const native = aliasType<typeof balancerProperties>(octaviaType('LoadBalancer'), {
  facts: async (context) =>
    context.id === '' ? { subnet: await subnetFor(context), provider: await chooseProvider(context) } : {},
  toNative: (_, { subnet, provider }) => ({ vip_subnet: subnet, provider }),
  origins: {},
})

export const loadBalancer = objectType({
  name: LOAD_BALANCER,
  summary:
    "An Octavia load balancer, where Heat boots a guest with HAProxy. If OVN is the only provider, every listener forwards TCP, and the health check is a TCP connection to the instance port. `Ref` gives the resource's name.",
  properties: balancerProperties,
  attributes: balancerAttributes,
  validate: validateBalancer,
  implicitDependencies: (_, siblings) => siblings.ofType(SUBNET),
  ...native,
  needs: [feature('load-balancer')],
  markers: withParts(native.markers, (context) => partKeys(context.data).map((key) => part(context, key))),
  // An external one has no properties.
  adopted: async (context) =>
    context.terms.size === 0 ? {} : { ...(await adoptParts(context)), [GROUPS]: await groupsOf(context) },
  async completeCreate(context) {
    await native.completeCreate(context)
    if (await isOnOvn(context)) await saveData(context, ON_OVN, true)
    await setGroups(context)
    await createListeners(context)
    await setMembers(context)
  },
  async update(context, { changed }) {
    if (changed.has('SecurityGroups')) await setGroups(context)
    if (changed.has('Instances')) await setMembers(context)
  },
  async deleteLateParts(context) {
    for (const key of partKeys(context.data)) await part(context, key).deleteDuplicates()
  },
  async delete(context) {
    await removeParts(context)
    await native.delete(context)
  },
  async check(context) {
    const health = await native.check(context)
    const parts = health.kind === 'ok' ? await checkParts(context) : health
    return parts.kind === 'ok' ? health : parts
  },
  reference: resourceName,
  attribute: (_, name, shown) => (name === 'DNSName' ? (shown.get('vip_address') ?? null) : ''),
})
