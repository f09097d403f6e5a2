import { boolean, string } from '../../engine/resource/schema.ts'
import { canonicalAddress, cidrExclusives } from '../common/addresses.ts'
import { idOf, textOf } from '../common/response.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { byLongDescription, listObjects, pluginCascadeBlockers } from './common/plugin-objects.ts'

const LABELS = { extension: 'metering', collection: 'metering/metering-labels', item: 'metering_label' }
const RULES = { extension: 'metering', collection: 'metering/metering-label-rules', item: 'metering_label_rule' }

export const meteringLabel = neutronResource('OS::Neutron::MeteringLabel', {
  ...LABELS,
  summary: "A counter of the traffic through a project's routers. For administrators.",
  properties: {
    name: string('Defaults to a name made from the stack and the resource.'),
    description: string('Free text.'),
    shared: boolean("Whether it counts on every project's routers.").default(false),
  },
  attributes: {
    name: 'Its name.',
    description: 'Its description.',
    shared: "Whether it counts on every project's routers.",
  },
  holdsData: false,
  readOnly: true,
  ...byLongDescription(LABELS, ({ shared }) => ({ shared: shared === true })),
  cascadeBlockers: (context) => pluginCascadeBlockers(context, RULES, { metering_label_id: context.id }),
})

export const meteringRule = neutronResource('OS::Neutron::MeteringRule', {
  ...RULES,
  summary: 'A range of addresses whose traffic a metering label counts or leaves out. For administrators.',
  noun: 'metering rule',
  properties: {
    metering_label_id: string('The label.').resolves('neutron.metering_label').required(),
    remote_ip_prefix: string('The network at the other end.').required(),
    direction: string('The direction of the traffic.').oneOf('ingress', 'egress').default('ingress'),
    excluded: boolean('Whether the traffic is left out of the count.').default(false),
  },
  attributes: {
    direction: 'The direction of the traffic.',
    excluded: 'Whether the traffic is left out of the count.',
    metering_label_id: "The label's id.",
    remote_ip_prefix: 'The network at the other end.',
  },
  holdsData: false,
  link: true,
  marking: 'none',

  /** The networks of a label's rules may not overlap, unless the rules differ in another way. */
  exclusives: ({ metering_label_id, direction, excluded, remote_ip_prefix }) =>
    cidrExclusives(`metering:${metering_label_id}:${direction}:${excluded}`, remote_ip_prefix),

  async findByNaturalKey(context) {
    const { metering_label_id, direction, excluded, remote_ip_prefix: prefix } = context.properties
    const rules = await listObjects(context, RULES, { metering_label_id, direction, excluded })
    return rules
      .filter((rule) => canonicalAddress(textOf(rule.remote_ip_prefix)) === canonicalAddress(prefix))
      .map(idOf)
  },
})
