import { once } from 'node:events'
import { createServer } from 'node:http'
import { CLOUD, heatStack, hot } from '../harness.ts'

/** Stored state names these addresses, so they are fixed. They are below those that `freePort` gives. */
export const PORTS = { cloud: 19_471, web: 19_472 }

/** Each is named for where the released operator left it. */
export const STACKS = ['resting', 'creating', 'replacing', 'deleting', 'failed', 'awaiting'] as const
export type StackName = (typeof STACKS)[number]

const ref = (name: string) => ({ get_resource: name })
const param = (name: string) => ({ get_param: name })
const named = (suffix: string) => ({ list_join: ['-', [param('OS::stack_name'), suffix]] })

const RESOURCES = {
  net: { type: 'OS::Neutron::Net', properties: { name: named('adopted') } },
  subnet: { type: 'OS::Neutron::Subnet', properties: { network: ref('net'), cidr: '10.73.0.0/24' } },
  password: { type: 'OS::Heat::RandomString' },
  key: { type: 'OS::Nova::KeyPair', properties: { name: named('key'), save_private_key: true } },
  disk: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
  workers: {
    type: 'OS::Heat::ResourceGroup',
    depends_on: 'subnet',
    properties: { count: param('count'), resource_def: { type: 'worker.yaml', properties: { net: ref('net') } } },
  },
  server: {
    type: 'OS::Nova::Server',
    depends_on: ['disk', 'workers'],
    properties: {
      name: named('server'),
      image: 'cirros',
      flavor: 'm1.tiny',
      key_name: ref('key'),
      networks: [{ subnet: ref('subnet') }],
      user_data_format: 'RAW',
      user_data: {
        str_replace: {
          template: { get_file: 'boot.sh' },
          params: { EDITION: param('edition'), PASSWORD: { get_attr: ['password', 'value'] } },
        },
      },
    },
  },
  mount: { type: 'OS::Cinder::VolumeAttachment', properties: { instance_uuid: ref('server'), volume_id: ref('disk') } },
  last: { type: 'OS::Heat::TestResource', depends_on: 'mount', properties: { fail: param('broken') } },
}

const FILES: Record<string, string> = {
  '/main.yaml': hot({
    parameters: {
      edition: { type: 'string', default: '1' },
      count: { type: 'number', default: 2 },
      broken: { type: 'boolean', default: false },
    },
    resources: RESOURCES,
    outputs: {
      password: { value: { get_attr: ['password', 'value'] } },
      private_key: { value: { get_attr: ['key', 'private_key'] } },
      token: { value: { get_attr: ['workers', 'resource.0.token'] } },
    },
  }),
  '/worker.yaml': hot({
    parameters: { net: { type: 'string' } },
    resources: {
      port: { type: 'OS::Neutron::Port', properties: { network: param('net') } },
      secret: { type: 'OS::Heat::RandomString' },
    },
    outputs: { token: { value: { get_attr: ['secret', 'value'] } } },
  }),
  '/boot.sh': `#!/bin/sh\nsetup EDITION PASSWORD\n${'# long enough to be stored apart\n'.repeat(40)}`,
}

/** While `changed` is set, it serves a script that would replace every server. */
export async function serveTemplates(onTestFinished: (close: () => void) => void) {
  const web = { changed: false }
  const server = createServer(({ url = '' }, response) => {
    response.end(web.changed && url === '/boot.sh' ? 'EDITION PASSWORD changed' : FILES[url])
  })
  await once(server.listen(PORTS.web, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return web
}

export function stackOf(name: StackName, network: string) {
  return heatStack(name, {
    cloud: CLOUD,
    template: { url: `http://127.0.0.1:${PORTS.web}/main.yaml` },
    adopt: { resources: { net: network } },
    outputsTo: { secret: `${name}-out` },
    ...(name === 'awaiting' && { requireApproval: 'Destructive' }),
  })
}
