import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump, load, loadAll } from 'js-yaml'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Manifest } from '../../src/client/spec/manifest.ts'
import type { Status } from '../../src/api/status.ts'
import type { JsonObject } from '../../src/hot/value/plain.ts'
import { objectsIn, textIn } from '../../src/openstack/http/fields.ts'
import type { Cloud } from '../../src/resources/cloud/cloud.ts'
import { unmarked } from '../../src/resources/common/marker.ts'
import { textOf } from '../../src/resources/common/response.ts'
import { runPlugin } from '../unit/cli/built.ts'
import { folderOf, HEAD } from '../unit/cli/plugin.ts'
import { api } from '../../testbed/cloud/cloud.ts'
import { sharedCluster } from '../../testbed/cluster/kubernetes.ts'
import { startOperator } from '../../testbed/operator/operator.ts'
import { run } from '../../testbed/process/process.ts'
import { emptyProject } from './empty-project.ts'

const STEP = 600_000
const SLOWLY = { timeout: STEP, interval: 2000 }
const LONG = { timeout: 3 * STEP }

/** In an order in which they can be deleted. */
const COLLECTIONS = [
  ['load-balancer', 'lbaas/loadbalancers', 'loadbalancers'],
  ['network', 'floatingips', 'floatingips'],
  ['compute', 'servers/detail', 'servers'],
  ['volume', 'volumes/detail', 'volumes'],
  ['network', 'routers', 'routers'],
  ['network', 'ports', 'ports'],
  ['network', 'subnets', 'subnets'],
  ['network', 'networks', 'networks'],
  ['network', 'security-groups', 'security_groups'],
] as const

type Held = JsonObject & { id: string; name: string; device_id: string; stack_name: string }
type Output = { output_key: string; output_value: string | string[] }

/** Every object in full, with its revision number and time of change. */
async function contents(cloud: Cloud): Promise<Record<string, Held[]>> {
  const lists = COLLECTIONS.map(async ([service, path, key]) => {
    const query = service === 'network' ? { project_id: cloud.projectId } : {}
    const objects = (await api(cloud, service).list(path.split('/'), key, { query })) as Held[]
    return [key, objects.filter(({ name }) => name !== 'default').toSorted((a, b) => a.id.localeCompare(b.id))]
  })
  return Object.fromEntries(await Promise.all(lists))
}

/** Adopting an object marks it, which also moves its revision number and its time of change, and sets a description. */
function withoutMarks(held: Record<string, Held[]>) {
  const counters = ['revision_number', 'updated_at', 'updated']
  const text = JSON.stringify(unmarked(held), (key, value) =>
    counters.includes(key) || (key === 'description' && !value) ? undefined : value,
  )
  return JSON.parse(text) as Record<string, Held[]>
}

const counts = (held: Record<string, Held[]>) =>
  Object.fromEntries(Object.entries(held).flatMap(([key, { length }]) => (length > 0 ? [[key, length]] : [])))

/** Whatever a failed test leaves. */
async function purge(cloud: Cloud) {
  const [heat, neutron] = [api(cloud, 'orchestration'), api(cloud, 'network')]
  const attempt = (request: Promise<unknown>) => request.catch(() => undefined)
  for (const { stack_name, id } of (await heat.list(['stacks'], 'stacks')) as Held[]) {
    await attempt(heat.delete(['stacks', stack_name, id]))
  }
  const sweep = async () => {
    const held = await contents(cloud)
    for (const { id } of held.routers!) await attempt(neutron.put(['routers', id], { router: { routes: [] } }))
    for (const { id, device_id } of held.ports!.filter((port) => port.device_owner === 'network:router_interface')) {
      await attempt(neutron.put(['routers', device_id, 'remove_router_interface'], { port_id: id }))
    }
    for (const [service, path, key] of COLLECTIONS) {
      const query = service === 'load-balancer' ? { cascade: true } : {}
      const collection = path.replace('/detail', '').split('/')
      for (const { id } of held[key]!) await attempt(api(cloud, service).delete([...collection, id], { query }))
    }
    return counts(held)
  }
  await expect.poll(sweep, { timeout: STEP, interval: 3000 }).toEqual({})
}

async function project(cwd: string) {
  const { variables, cloud, remove } = await emptyProject(`migration-${randomUUID().slice(0, 8)}`)
  onTestFinished(() => purge(cloud).then(remove), STEP)
  const env = { ...variables, OS_CLOUD: undefined, OS_IDENTITY_API_VERSION: '3' }
  return {
    cloud,
    variables,
    plugin: (...args: string[]) => runPlugin(args, { cwd, env }),
    /** One process for all, since the client takes seconds to start. */
    async openstack(...commands: string[]) {
      const script = [
        'import shlex, sys',
        'from openstackclient.shell import OpenStackShell',
        'shell, (first, *rest) = OpenStackShell(), [shlex.split(line) for line in sys.stdin]',
        'sys.exit(shell.run(first) or any(map(shell.run_subcommand, rest)))',
      ].join('\n')
      const outcome = await run('/usr/bin/python3', ['-c', script], { cwd, env, input: commands.join('\n') })
      expect(outcome.code, outcome.stderr).toBe(0)
      return outcome.stdout
    },
  }
}

async function operated() {
  const cluster = await sharedCluster()
  const namespace = await cluster.namespace()
  const operator = await startOperator({ cluster, namespaces: [namespace] })
  onTestFinished(async () => void (await operator.kill()))
  const look = (name: string) => namespace.get<{ status: Status }>('hs', name)
  const until = (name: string, done: (status: Status) => boolean) =>
    vi.waitFor(async () => {
      const { status } = (await look(name))!
      expect(done(status), JSON.stringify(status)).toBe(true)
      return status
    }, SLOWLY)
  return {
    namespace,
    credentials: (name: string, stringData: object) =>
      namespace.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData }),
    async rest(name: string, generation: number) {
      const status = await until(
        name,
        ({ observedGeneration, conditions }) =>
          observedGeneration === generation && !conditions?.some(({ type }) => type === 'Reconciling'),
      )
      expect(status.conditions, JSON.stringify(status.failure)).toContainEqual(
        expect.objectContaining({ type: 'Ready', status: 'True' }),
      )
      return status
    },
    async drift(name: string) {
      const value = randomUUID()
      await namespace.kubectl(['annotate', '--overwrite', 'hs', name, `heatstack.dev/check=${value}`])
      const status = await until(name, ({ requests }) => requests?.check?.value === value)
      expect(status.requests!.check!.result).toBe('Accepted')
      return status.drift ?? []
    },
    async remove(name: string) {
      await namespace.kubectl(['delete', 'hs', name, '--wait=false'])
      await expect.poll(() => look(name), SLOWLY).toBeUndefined()
    },
  }
}

const idsIn = ({ resources }: Status) => Object.fromEntries(resources!.map((row) => [row.path, row.physicalId]))

const SHOP = {
  'shop.yaml': `${HEAD}
parameters:
  count: {type: number}
  removed: {type: comma_delimited_list, default: ''}
  password: {type: string, hidden: true}
  ratio: {type: number, default: 1.0}
resources:
  net: {type: OS::Neutron::Net}
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.81.0.0/24}
  token: {type: OS::Heat::RandomString}
  pause: {type: OS::Heat::Delay}
  tier:
    type: lib/tier.yaml
    properties:
      count: {get_param: count}
      removed: {get_param: removed}
      subnet: {get_attr: [subnet, show]}
      token: {get_resource: token}
  pool:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 2, max_size: 3, resource: {type: OS::Heat::RandomString}}
outputs:
  secrets: {value: [{get_resource: token}, {get_param: password}, {get_attr: [pool, outputs, value]}]}
  identity: {value: [{get_param: OS::stack_id}, {get_resource: tier}, {get_attr: [tier, name]}]}
  ratio: {value: {str_replace: {template: r, params: {r: {get_param: ratio}}}}}
`,
  'lib/tier.yaml': `${HEAD}
parameters:
  count: {type: number}
  removed: {type: comma_delimited_list}
  subnet: {type: json}
  token: {type: string, hidden: true}
resources:
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      removal_policies: [{resource_list: {get_param: removed}}]
      resource_def:
        type: Shop::Port
        properties: {network: {get_param: [subnet, network_id]}}
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      networks: [{subnet: {get_param: [subnet, id]}}]
      metadata: {stack: {get_param: OS::stack_id}, token: {get_param: token}}
      user_data_format: RAW
      user_data: {get_file: boot.sh}
outputs:
  name: {value: {get_param: OS::stack_name}}
`,
  'lib/boot.sh': '#!/bin/sh\necho hello\n',
  'lib/port.yaml': `${HEAD}
parameters:
  network: {type: string}
  suffix: {type: string, hidden: true}
resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      name: {list_join: [., [{get_param: OS::stack_name}, {get_param: suffix}]]}
`,
  'env.yaml': `
resource_registry: {Shop::Port: lib/port.yaml}
parameters: {password: hunter2-0123}
parameter_defaults: {suffix: very-private}
`,
}

test('a nested stack with a group is imported from Heat, given back, imported again and updated', LONG, async () => {
  const { cloud, variables, plugin, openstack } = await project(folderOf(SHOP))
  const [shown, cluster] = await Promise.all([
    openstack(
      'stack create -t shop.yaml -e env.yaml --parameter count=3 --wait shop -c id',
      'stack update --existing --parameter count=2 --parameter removed=1 --wait shop -c id',
      'stack update --existing --parameter removed= --wait shop -c id',
    ).then(() => api(cloud, 'orchestration').list(['stacks'], 'stacks')),
    operated(),
  ])
  const [heat, path] = [api(cloud, 'orchestration'), ['stacks', 'shop', textOf(shown[0]!.id)]]
  const listed = await heat.list([...path, 'resources'], 'resources', { query: { nested_depth: 5 } })
  const { outputs } = (await heat.get(path)).stack as { outputs: Output[] }
  const before = await contents(cloud)

  const imported = await plugin('import', 'shop', '--cloud-secret', 'cloud')
  expect(imported.stderr).toContain(`openstack stack abandon ${path[2]}`)
  expect(imported.stderr).not.toContain('warning')
  const [secret, stack] = loadAll(imported.stdout) as [object, Manifest]
  const [token, password] = outputs.find((output) => output.output_key === 'secrets')!.output_value
  for (const hidden of [token, password, 'very-private']) {
    expect(JSON.stringify(secret)).toContain(hidden)
    expect(JSON.stringify(stack) + imported.stderr).not.toContain(hidden)
  }

  await cluster.credentials('cloud', variables)
  await cluster.namespace.apply(imported.stdout)
  const adopted = idsIn(await cluster.rest('shop', 1))
  const { pause: _, ...withIds } = adopted
  expect(Object.values(withIds).toSorted()).toEqual(
    listed.flatMap((row) => textIn(row.physical_resource_id) ?? []).toSorted(),
  )
  expect(Object.keys(adopted)).toEqual(expect.arrayContaining(['tier/group/0/port', 'tier/group/2/port']))
  expect(await cluster.drift('shop')).toEqual([])
  expect(JSON.stringify(await contents(cloud))).toContain('heatstack:')

  const here = ['--kubeconfig', cluster.namespace.kubeconfig, '-n', cluster.namespace.name]
  const forgotten = await plugin('abandon', 'shop', '--forget', '--yes', '--wait', ...here)
  expect(forgotten).toMatchObject({ code: 0, stdout: expect.stringContaining(token!) })
  const backedOut = await contents(cloud)
  expect(JSON.stringify(backedOut)).not.toContain('heatstack')
  expect(withoutMarks(backedOut)).toEqual(withoutMarks(before))
  expect(await cluster.namespace.list('secrets', '-l', 'heatstack.dev/state-of')).toEqual([])
  await openstack('stack check --wait shop')

  await cluster.namespace.apply(imported.stdout)
  expect(idsIn(await cluster.rest('shop', 1))).toEqual({ ...adopted, pause: expect.anything() })
  await openstack('stack abandon shop')
  await expect.poll(() => heat.list(['stacks'], 'stacks'), SLOWLY).toEqual([])
  expect(withoutMarks(await contents(cloud))).toEqual(withoutMarks(before))
  expect((await plugin('export', ...here)).stderr).toContain('holds nothing to export')

  const { adopt: __, ...spec } = stack.spec
  const grown = { ...spec, parameters: { ...spec.parameters, count: 3 }, outputsTo: { secret: 'out' } }
  await cluster.namespace.apply({ ...stack, spec: grown })
  const updated = idsIn(await cluster.rest('shop', 2))
  expect(updated).toEqual({
    ...adopted,
    pause: expect.anything(),
    'tier/group/3': expect.any(String),
    'tier/group/3/port': expect.any(String),
  })
  const { data } = (await cluster.namespace.get<{ data: Record<string, string> }>('secret', 'out'))!
  for (const { output_key: key, output_value: value } of outputs) {
    const text = Buffer.from(data[key]!, 'base64').toString()
    expect(typeof value === 'string' ? text : JSON.parse(text)).toEqual(value)
  }
  const after = withoutMarks(await contents(cloud))
  expect({ ...after, ports: after.ports!.filter(({ id }) => id !== updated['tier/group/3/port']) }).toEqual(
    withoutMarks(before),
  )

  await cluster.remove('shop')
  expect(counts(await contents(cloud))).toEqual({})
})

test(
  "Heat lets go of retained resources, and a stack with a credential of Heat's is refused by name",
  LONG,
  async () => {
    const net = { type: 'OS::Neutron::Net' }
    const waiting = {
      net,
      user: { type: 'AWS::IAM::User' },
      key: { type: 'AWS::IAM::AccessKey', properties: { UserName: { get_resource: 'user' } } },
      nested: { type: 'OS::Heat::ResourceGroup', properties: { resource_def: net } },
    }
    const { user: _, key: __, ...rest } = waiting
    const retained = Object.entries(rest).map(([name, resource]) => [name, { ...resource, deletion_policy: 'Retain' }])
    const { cloud, plugin, openstack } = await project(
      folderOf({
        'waiting.yaml': HEAD + dump({ resources: waiting }),
        'retained.yaml': HEAD + dump({ resources: Object.fromEntries(retained) }),
      }),
    )
    await openstack('stack create -t waiting.yaml --wait Old_Stack')
    expect(await plugin('import', 'Old_Stack')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining("key: AWS::IAM::AccessKey: it is a credential of one of Heat's own users"),
    })
    expect((await plugin('export')).stderr).toContain('holds nothing to export; 2 objects that Heat')
    expect((await plugin('import', 'nothing')).stderr).toContain('Heat has no stack "nothing"')

    const before = await contents(cloud)
    await openstack('stack update -t retained.yaml --wait Old_Stack')
    const imported = await plugin('import', 'Old_Stack', '-o', 'json')
    expect(JSON.parse(imported.stdout).items[1].metadata.name).toBe('old-stack')
    await openstack('stack delete --yes --wait Old_Stack')
    expect(await contents(cloud)).toEqual(before)
  },
)

/** The lists of one stage do not depend on each other. */
const BY_HAND = [
  [
    [
      'network create app --description "made by hand"',
      'subnet create app --network app --subnet-range 10.82.0.0/24 --dns-nameserver 10.82.0.53',
      'port create db0 --network app --fixed-ip ip-address=10.82.0.9 --no-security-group',
      'router create edge --external-gateway public',
      'router add subnet edge app',
      'router set edge --route destination=10.99.0.0/24,gateway=10.82.0.9',
    ],
    [
      'volume create root --size 1 --image cirros',
      'volume create data --size 1 --property role=data',
      'security group create web',
      'security group create db',
      'security group rule create web --protocol tcp --dst-port 443',
      'security group rule create web --protocol tcp --dst-port 9000 --remote-group db',
      'security group rule create db --protocol tcp --dst-port 5432 --remote-group web',
      'security group rule create default --protocol icmp',
    ],
  ],
  [
    [
      'server create web1 --image cirros --flavor m1.tiny --network app --security-group web --property tier=web --wait',
      'floating ip create public',
    ],
    [
      'port set db0 --security-group db',
      'server create db1 --volume root --flavor m1.tiny --port db0 --wait',
      'floating ip create public --port db0',
    ],
    [
      'loadbalancer create --name front --vip-subnet-id app --wait',
      'loadbalancer listener create front --name http --protocol HTTP --protocol-port 80 --wait',
      'loadbalancer pool create --name backends --listener http --protocol HTTP --lb-algorithm ROUND_ROBIN --wait',
      'loadbalancer member create backends --address 10.82.0.9 --protocol-port 80 --subnet-id app --wait',
      'loadbalancer healthmonitor create backends --type HTTP --delay 5 --timeout 3 --max-retries 2 --wait',
      'loadbalancer l7policy create http --name closed --action REJECT --wait',
      // With --wait, the client fails once it has made the rule.
      'loadbalancer l7rule create closed --type PATH --compare-type STARTS_WITH --value /admin',
    ],
  ],
]

test('a project made by hand is exported, adopted without change or drift, and rebuilt elsewhere', LONG, async () => {
  const folder = folderOf({})
  const [first, second] = [await project(folder), await project(folder)]
  const build = async () => {
    for (const stage of BY_HAND) await Promise.all(stage.map((commands) => first.openstack(...commands)))
  }
  const [cluster] = await Promise.all([operated(), build()])
  const { servers, ports, floatingips, volumes } = await contents(first.cloud)
  const webPort = ports!.find(({ device_id }) => device_id === servers!.find(({ name }) => name === 'web1')!.id)!
  await first.openstack(
    `floating ip set ${floatingips!.find(({ port_id }) => !port_id)!.id} --port ${webPort.id}`,
    // The lab's Cinder does not let this command find a volume by name.
    `server add volume web1 ${volumes!.find(({ name }) => name === 'data')!.id}`,
  )
  const states = async () => {
    const held = await contents(first.cloud)
    return [...held.volumes!, ...held.loadbalancers!].map((each) => each.status ?? each.provisioning_status)
  }
  await expect.poll(states, SLOWLY).toEqual(['in-use', 'in-use', 'ACTIVE'])

  const exported = await first.plugin('export', 'app', '--cloud-secret', 'first', '--template-file', 'app.yaml')
  const template = readFileSync(join(folder, 'app.yaml'), 'utf8')
  expect(exported.stderr, template).not.toMatch(/warning|error/)
  const before = await contents(first.cloud)
  for (const { id } of Object.values(before).flat()) expect(template).not.toContain(id)

  await cluster.credentials('first', first.variables)
  await cluster.credentials('second', second.variables)
  const spec = { cloud: { secretRef: { name: 'second' } }, template: { inline: template } }
  const copy = { apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name: 'copy' }, spec }
  await cluster.namespace.apply(exported.stdout, copy)
  expect(idsIn(await cluster.rest('app', 1))).toEqual((load(exported.stdout) as Manifest).spec.adopt!.resources)
  expect(await cluster.drift('app')).toEqual([])
  expect(withoutMarks(await contents(first.cloud))).toEqual(withoutMarks(before))
  const again = await first.plugin('export', '--kubeconfig', cluster.namespace.kubeconfig)
  expect(again, again.stdout).toMatchObject({ code: 1, stderr: expect.stringContaining('holds nothing to export') })

  await cluster.rest('copy', 1)
  expect(await cluster.drift('copy')).toEqual([])
  const rebuilt = await contents(second.cloud)
  expect(counts(rebuilt)).toEqual(counts(before))
  const outline = (held: typeof before) => ({
    addresses: held.floatingips!.map((address) => textOf(address.fixed_ip_address)).toSorted(),
    routes: held.routers![0]!.routes,
    volumes: held.volumes!.map(({ name, status, bootable }) => [name, status, bootable].map(textOf).join()).toSorted(),
    rules: held
      .security_groups!.map(({ name, security_group_rules: rules }) => `${name} ${objectsIn(rules).length}`)
      .toSorted(),
    groups: held
      .servers!.map((server) => `${server.name} ${textOf(objectsIn(server.security_groups)[0]!.name)}`)
      .toSorted(),
  })
  expect(outline(rebuilt)).toEqual(outline(before))

  await Promise.all([cluster.remove('app'), cluster.remove('copy')])
  expect([counts(await contents(first.cloud)), counts(await contents(second.cloud))]).toEqual([{}, {}])
})
