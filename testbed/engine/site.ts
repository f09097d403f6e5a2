/** Everything about the toy site that a revision can change. */
export interface Site {
  netZone?: string
  cidr?: string
  ip?: string
  portName?: string
  flavor?: string
  image?: string
  label?: string
  size?: number
  diskZone?: string
  count?: number
  rolling?: boolean
  last?: string
  salt?: string
}

const ref = (name: string) => ({ get_resource: name })

const WORKER = JSON.stringify({
  heat_template_version: '2021-04-16',
  parameters: { net: { type: 'string' }, flavor: { type: 'string' } },
  resources: {
    port: { type: 'Toy::port', properties: { net: { get_param: 'net' } } },
    server: { type: 'Toy::server', properties: { port: ref('port'), flavor: { get_param: 'flavor' } } },
  },
})

/** A network, a server with a fixed address and a volume, a group of nested workers, and one resource after all of those. */
export function site(changes: Site = {}): [template: object, extras: { files: Record<string, string> }] {
  const {
    netZone = 'a',
    cidr = '10.0',
    ip = '.5',
    portName = 'port',
    flavor = 'small',
    image = 'cirros',
    label = 'one',
  } = changes
  const { size = 1, diskZone = 'a', count = 1, rolling = false, last = 'fine', salt = '' } = changes
  const resources = {
    net: { type: 'Toy::net', properties: { cidr, zone: netZone, name: label } },
    [portName]: { type: 'Toy::port', properties: { net: ref('net'), ip } },
    server: {
      type: 'Toy::server',
      properties: { port: ref(portName), flavor, image, name: { get_attr: ['net', 'name'] } },
    },
    password: { type: 'OS::Heat::RandomString', properties: { salt } },
    disk: { type: 'Toy::volume', properties: { size, zone: diskZone, name: { get_attr: ['password', 'value'] } } },
    link: { type: 'Toy::link', properties: { server: ref('server'), volume: ref('disk') } },
    workers: {
      type: 'OS::Heat::ResourceGroup',
      update_policy: rolling ? { rolling_update: { max_batch_size: 1, pause_time: 1 } } : {},
      properties: { count, resource_def: { type: 'worker.yaml', properties: { net: ref('net'), flavor } } },
    },
    last: { type: 'Toy::volume', depends_on: ['link', 'workers'], properties: { name: last } },
  }
  const outputs = {
    name: { value: { get_attr: ['server', 'name'] } },
    password: { value: { get_attr: ['password', 'value'] } },
  }
  return [{ resources, outputs }, { files: { 'worker.yaml': WORKER } }]
}
