import { boolean, integer, map, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { markerInTags, markerTag } from '../common/marker.ts'
import { problemIf } from '../common/property-rules.ts'
import { textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { blockedBy } from '../rest/delete.ts'
import type { Marking } from '../rest/marking.ts'
import { restResource } from '../rest/rest-resource.ts'
import { dropEmpty } from '../rest/unique-name.ts'
import { magnum } from './client.ts'

/** Magnum's tags are one text, with commas between them. */
function tagsOf({ tags }: JsonObject): string[] {
  return textOf(tags).split(',').filter(Boolean)
}

function withMarker(item: JsonObject, marker: string | undefined): JsonObject {
  const others = tagsOf(item).filter((tag) => markerInTags([tag]) === undefined)
  return { tags: [...others, ...(marker === undefined ? [] : [markerTag(marker)])].join(',') || null }
}

/** Labels would pass the marker on to every cluster. */
const inTagText: Marking = {
  mark: withMarker,
  keep: () => ({}),
  markerOf: (item) => markerInTags(tagsOf(item)),
  replaceMarker: withMarker,
}

export const clusterTemplate = restResource('OS::Magnum::ClusterTemplate', {
  summary: 'The settings from which Magnum builds clusters.',
  service: 'container-infra',
  collection: 'clustertemplates',
  item: 'cluster_template',
  idField: 'uuid',
  listsOtherProjects: true,
  holdsData: false,
  marking: inTagText,
  // Magnum refuses to change the tags of a template that a cluster uses.
  readOnly: true,
  properties: {
    name: string('Defaults to a name made from the stack and the resource.'),
    coe: string('The orchestrator. Current releases have only kubernetes.')
      .required()
      .oneOf('kubernetes', 'swarm', 'mesos'),
    image: reference('glance.image', "The nodes' image. Its os_distro selects Magnum's driver.")
      .required()
      .sentAs('image_id'),
    flavor: string("The workers' flavor.").custom('nova.flavor').sentAs('flavor_id'),
    master_flavor: string("The control plane's flavor.").custom('nova.flavor').sentAs('master_flavor_id'),
    keypair: string('The key pair for the nodes.').custom('nova.keypair').sentAs('keypair_id'),
    server_type: string('Whether nodes are virtual machines or bare metal.').oneOf('vm', 'bm').default('vm'),
    external_network: reference('neutron.network', 'The network through which clusters are reached.')
      .required()
      .sentAs('external_network_id'),
    fixed_network: reference('neutron.network', "The nodes' network. By default, each cluster gets its own."),
    fixed_subnet: reference('neutron.subnet', "The nodes' subnet."),
    dns_nameserver: string("The nodes' name server.").custom('ip_addr'),
    network_driver: string('The network plug-in for containers, such as calico.'),
    volume_driver: string('The volume plug-in: cinder for Kubernetes, and otherwise rexray.').oneOf('cinder', 'rexray'),
    docker_volume_size: integer("The size in GiB of each node's volume for containers.").range({ min: 1 }),
    docker_storage_driver: string("Docker's storage driver.").oneOf('devicemapper', 'overlay').default('devicemapper'),
    http_proxy: string("The nodes' proxy for HTTP."),
    https_proxy: string("The nodes' proxy for HTTPS."),
    no_proxy: string('The addresses that nodes reach without a proxy, with commas between them.'),
    labels: map("Settings for Magnum's driver."),
    tls_disabled: boolean("Whether a cluster's API is served without TLS.").default(false),
    registry_enabled: boolean('Whether each cluster runs an image registry.').default(false),
    master_lb_enabled: boolean('Whether the control plane is behind a load balancer.').default(true),
    floating_ip_enabled: boolean('Whether nodes get floating IPs.').default(true),
    public: boolean('Whether every project can use it. This is usually for administrators.').default(false).updatable(),
  },
  attributes: {},
  translate: dropEmpty('name', 'network_driver', 'http_proxy', 'https_proxy', 'no_proxy'),
  validate({ coe, volume_driver }) {
    const fitting = coe === 'kubernetes' ? 'cinder' : 'rexray'
    return problemIf(
      coe && volume_driver && volume_driver !== fitting,
      'volume_driver',
      `${coe} takes only ${fitting}.`,
    )
  },
  updateWith: ({ api, path }, fields) =>
    api.patch(
      path,
      Object.entries(fields).map(([field, value]) => ({ op: 'replace', path: `/${field}`, value })),
    ),
  async read(context) {
    const live = await magnum(context).read('clustertemplates', context.id)
    return templateView(live && { ...live, ...withMarker(live, undefined) })
  },
  inUseStatuses: [400, 409],
  async blockers(context) {
    const clusters = await magnum(context).list(['clusters'], 'clusters')
    return clusters
      .filter(({ cluster_template_id }) => cluster_template_id === context.id)
      .map(({ uuid }) => blockedBy(context, { type: 'cluster', id: textOf(uuid) }))
  },
})
