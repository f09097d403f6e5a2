import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Change, ChangeMethod, PropertyProblem } from '../../engine/resource/resource-type.ts'
import {
  boolean,
  integer,
  listOf,
  map,
  number,
  type Properties,
  record,
  reference,
  string,
} from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { neverCleared, problemIf } from '../common/property-rules.ts'
import { splitCommand } from './command.ts'

const NAME = /^[a-zA-Z0-9][\w.-]{1,254}$/
const RESTART_POLICY = /^(no|always|unless-stopped|on-failure(:\d*)?)$/

const network = {
  network: reference('neutron.network', 'The network, on which Zun makes a port.'),
  fixed_ip: string('Its address on that network.').custom('ip_addr'),
  port: reference('neutron.port', 'An existing port to use.'),
}

const mount = {
  mount_path: string('Where it appears in the container.').required(),
  volume_id: reference('cinder.volume', 'An existing volume.'),
  volume_size: integer(
    'The size in GiB of a new volume. Zun deletes it, with its data, when the container is deleted or replaced.',
  ),
}

export const properties = {
  name: string('Defaults to a name made from the stack and the resource.').updatable(),
  image: string('The image, as its driver names it.').required(),
  image_driver: string("Where the image comes from. By default, the cloud's choice.").oneOf('docker', 'glance'),
  image_pull_policy: string('When the image is pulled. This is usually for administrators.').oneOf(
    'ifnotpresent',
    'always',
    'never',
  ),
  command: string("The command, split into words as by a shell. By default, the image's.").sentAs(false),
  workdir: string("The command's working directory."),
  environment: map('Its environment variables. A value that is not a text is written as JSON.').sentAs(false),
  labels: map('Its labels. A value that is not a text is written as JSON.').sentAs(false),
  hostname: string('Its host name.'),
  cpu: number("Its share of processors. By default, the cloud's choice when it is created.").updatable(),
  memory: integer("Its memory in MiB. By default, the cloud's choice when it is created.").updatable(),
  restart_policy: string('When it is restarted: no, always, unless-stopped, on-failure or on-failure:RETRIES.').sentAs(
    false,
  ),
  interactive: boolean('Whether its standard input stays open.'),
  tty: boolean('Whether it has a terminal.'),
  hints: map('Hints for the scheduler.').sentAs(false),
  security_groups: listOf(
    'The groups for the ports that Zun makes.',
    string('A group.').resolves('neutron.security_group'),
  )
    .default([])
    .sentAs(false),
  mounts: listOf('Its volumes.', record('A volume.', mount)).sentAs(false),
  networks: listOf(
    'Its networks, each at most once. By default, Zun chooses one; going back to that replaces the container.',
    record('A network.', network),
  )
    .updatable()
    .sentAs(false),
}

export type ContainerSchema = typeof properties
export type ContainerProperties = Properties<ContainerSchema>
export type ContainerContext = ResourceContext<Cloud, ContainerSchema>
export type Network = Properties<typeof network>

export function validate(given: Partial<ContainerProperties>): PropertyProblem[] {
  const { name, command = '', restart_policy, mounts = [], networks = [] } = given
  const named = networks.flatMap((each) => each.network || [])
  return [
    ...problemIf(
      name && !NAME.test(name),
      'name',
      'Zun takes a letter or a digit, followed by 1 to 254 letters, digits, dots, hyphens and underscores.',
    ),
    ...problemIf(!splitCommand(command), 'command', 'It has a quote that is not closed, or ends in a backslash.'),
    ...problemIf(
      restart_policy && !RESTART_POLICY.test(restart_policy),
      'restart_policy',
      'Give no, always, unless-stopped, on-failure or on-failure:RETRIES.',
    ),
    ...problemIf(
      mounts.some(({ volume_id, volume_size }) => Boolean(volume_id) === Boolean(volume_size)),
      'mounts',
      'Each entry needs either "volume_id" or "volume_size", and not both.',
    ),
    ...problemIf(
      networks.some((each) => !each.network && !each.port),
      'networks',
      'Each entry needs a "network" or a "port".',
    ),
    ...problemIf(
      networks.some(({ port, fixed_ip }) => port && fixed_ip),
      'networks',
      '"port" and "fixed_ip" cannot be given together.',
    ),
    ...problemIf(new Set(named).size < named.length, 'networks', 'Zun attaches a container to a network only once.'),
  ]
}

export function classify({ before, after, unknown }: Change<ContainerSchema>): ChangeMethod | undefined {
  const [old, wanted] = [before.networks ?? [], after.networks ?? []]
  const method = neverCleared('networks', old.length, wanted.length)
  if (method?.action === 'replace') return method
  const stays = (entry: Network): boolean =>
    wanted.some(
      (each) => !each.port && each.network === entry.network && (!each.fixed_ip || each.fixed_ip === entry.fixed_ip),
    )
  const losesPort = method !== undefined || unknown?.has('networks') || old.some((each) => !each.port && !stays(each))
  const destroys = 'the ports that Zun made on the networks that change, with their addresses'
  return losesPort ? { ...method, action: 'update', destroys } : undefined
}
