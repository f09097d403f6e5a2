import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, vi } from 'vitest'
import type { StackPlan } from '../../../src/client/plan/report.ts'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { runPlugin } from '../../unit/cli/built.ts'
import {
  CLOUD,
  configMap,
  credentials,
  echo,
  endToEnd,
  heatStack,
  hot,
  PATIENCE,
  ready,
  secret,
  type Site,
} from '../harness.ts'
import { userOf } from '../user.ts'
import { RandomCommits, TRACKED } from './commits.ts'

const FIRST_SEED = Number(process.env.HEATSTACK_PLAN_SEED ?? 1)
const SEEDS = Array.from({ length: Number(process.env.HEATSTACK_PLAN_SEEDS ?? 2) }, (_, index) => FIRST_SEED + index)
const COMMITS = 4

const test = endToEnd({ sites: SEEDS.length + 6, args: ['--settle-time=300ms'] })

const LABELS = { labels: { 'app.kubernetes.io/instance': 'shop' } }
const volume = { type: 'OS::Cinder::Volume', properties: { size: 1 } }
const inCloud = (resources: object, more = {}) => ({ cloud: CLOUD, template: { inline: hot({ resources }) }, ...more })

/** Runs `plan -f -` on these objects. */
async function plan(site: Site, objects: object[], ...flags: string[]) {
  const input = objects.map((object) => JSON.stringify(object)).join('\n---\n')
  const outcome = await runPlugin(['-n', site.name, '--kubeconfig', site.kubeconfig, 'plan', '-f', '-', ...flags], {
    input,
  })
  const stacks: StackPlan[] = flags.includes('json') && outcome.stdout ? JSON.parse(outcome.stdout).stacks : []
  return { ...outcome, stacks: Object.fromEntries(stacks.map((stack) => [stack.name, stack])) }
}

describe.concurrent('plan -f', () => {
  test('sees a changed Secret, a missing file and no change at all', async ({ site }) => {
    const user_data = { list_join: ['', [{ get_file: 'boot.sh' }, { get_param: 'password' }]] }
    const properties = {
      flavor: 'm1.tiny',
      image: 'cirros',
      networks: [{ allocate_network: 'none' }],
      user_data_format: 'RAW',
      user_data,
    }
    const text = hot({
      parameters: { password: { type: 'string' } },
      resources: { vm: { type: 'OS::Nova::Server', properties } },
    })
    const stack = heatStack('s', {
      cloud: CLOUD,
      template: { configMapKeyRef: { name: 'c', key: 'template.yaml' } },
      filesFrom: [{ configMapRef: { name: 'files' } }],
      parametersFrom: [{ name: 'password', secretKeyRef: { name: 'p', key: 'k' } }],
    })
    const objects = [
      stack,
      configMap('c', { 'template.yaml': text }),
      configMap('files', { 'boot.sh': 'echo' }),
      secret('p', { k: 'hunter-one' }),
    ]
    await site.apply(credentials(), ...objects)
    await site.until('s', 'Succeeded')

    expect(await plan(site, objects, '-o', 'json')).toMatchObject({
      code: 0,
      stacks: { s: { action: 'None', inputs: [], changes: [], warnings: [] } },
    })
    expect(
      await userOf(site, { 'template.yaml': text, 'boot.sh': 'echo' }).json('plan s -t template.yaml'),
    ).toMatchObject({ inputs: [], changes: [] })

    const rotated = await plan(site, [secret('p', { k: 'hunter-two' })], '-o', 'markdown')
    expect(rotated).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/DATA LOSS.*parameter password.*REPLACE vm/s),
    })
    expect(rotated.stdout + rotated.stderr).not.toContain('hunter')

    expect(await plan(site, [stack, configMap('files', { 'other.sh': '' })])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/s: .*boot.sh/),
    })
  })

  test('takes a rename with adopt for harmless, as the operator then does', async ({ site }) => {
    await site.apply(credentials(), heatStack('s', inCloud({ disk: volume })))
    const id = (await site.until('s', 'Succeeded')).status.resources[0].physicalId
    expect(await plan(site, [heatStack('s', inCloud({ data: volume }))])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('DATA LOSS'),
    })
    const renamed = heatStack('s', inCloud({ data: volume }, { adopt: { resources: { data: id } } }))
    const planned = await plan(site, [renamed], '-o', 'json')
    expect(planned).toMatchObject({
      code: 2,
      stacks: { s: { needsApproval: false, changes: [{ path: 'data', action: 'Adopt', physicalId: id }] } },
    })
    await site.apply(renamed)
    expect((await site.until('s', 'Succeeded')).status.resources).toMatchObject([{ path: 'data', physicalId: id }])
  })

  test('suggests moves, and shows them in both stacks and in a revert', async ({ site }) => {
    const stackOf = (name: string, resources: object, more = {}) => heatStack(name, inCloud(resources, more), LABELS)
    const net = { type: 'OS::Neutron::Net' }
    const whole = stackOf('a', { disk: volume, net })
    await site.apply(credentials(), whole)
    await site.until('a', 'Succeeded')
    expect((await plan(site, [stackOf('a', { data: volume, net })], '-o', 'markdown')).stdout).toMatch(
      /moved:\n +- \{from: disk, to: data}/,
    )
    expect((await plan(site, [stackOf('b', { disk: volume, net })], '--application', 'shop')).stdout).toContain(
      '- {stack: a}',
    )
    const split = (more = {}) => [
      stackOf('b', { disk: volume }, { deletionPolicy: 'Delete', ...more }),
      stackOf('a', { net }),
    ]
    const entry = { stack: 'a', from: 'disk', to: 'disk' }
    expect(await plan(site, split(), '-o', 'json')).toMatchObject({
      code: 3,
      stacks: { b: { suggestedMoves: [entry] } },
    })
    expect(await plan(site, split({ moved: [entry] }))).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(
        /move +disk in HeatStack a -> disk .*not safe yet.*move +disk -> disk in HeatStack b .*updated. Plan: 1 to move/s,
      ),
    })
    await site.apply(...split({ moved: [entry] }))
    for (const name of ['b', 'a']) await site.until(name, 'Succeeded')
    expect(await plan(site, [whole], '-o', 'json')).toMatchObject({
      code: 2,
      stacks: {
        a: { changes: [{ action: 'Move', fromStack: 'b' }] },
        b: { action: 'Delete', changes: [{ action: 'Move', toStack: 'a' }] },
      },
    })
    expect(await plan(site, [whole, stackOf('b', {}, { deletionPolicy: 'Delete' })], '-o', 'json')).toMatchObject({
      code: 2,
      stacks: {
        a: { changes: [{ action: 'Move', fromStack: 'b' }] },
        b: { action: 'Update', needsApproval: false, changes: [{ action: 'Move', toStack: 'a' }] },
      },
    })
    await site.patch('b', { spec: { deletionPolicy: 'Abandon' } })
    await site.kubectl(['delete', 'hs', 'b'])
    expect(await plan(site, [whole], '-o', 'json')).toMatchObject({
      code: 2,
      stacks: { a: { changes: [{ action: 'Move', fromStack: 'b' }] } },
    })
  })

  test('says which pruned stacks are deleted and which are abandoned', async ({ site }) => {
    const kept = heatStack('kept', { template: { inline: hot({}) } }, LABELS)
    const others = [
      heatStack('data', inCloud({ disk: volume }), LABELS),
      heatStack('scratch', inCloud({ disk: volume }, { deletionPolicy: 'Delete' }), LABELS),
      heatStack('guarded', inCloud({ disk: volume }, { requireApproval: 'DataLoss' }), { labels: { team: 'a' } }),
    ]
    await site.apply(credentials(), kept, ...others)
    for (const { metadata } of [kept, ...others]) await site.until(metadata.name, 'Succeeded')
    const lost = [{ path: 'disk', action: 'Delete', losesData: true }]
    const { code, stacks } = await plan(site, [kept], '-o', 'json')
    expect([code, Object.keys(stacks)]).toEqual([3, ['kept', 'data', 'scratch']])
    expect(stacks).toMatchObject({
      data: { action: 'Abandon', reason: expect.stringContaining('holds data') },
      scratch: { action: 'Delete', changes: lost },
    })
    expect((await plan(site, [kept], '-l', 'team=a', '-o', 'json')).stacks.guarded).toMatchObject({
      action: 'Delete',
      needsApproval: true,
      changes: lost,
    })
    expect(await plan(site, [kept], '--no-prune')).toMatchObject({ code: 0 })
    const reader = { ...kept, spec: { ...kept.spec, dependsOn: [{ name: 'data' }] } }
    expect(await plan(site, [reader])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"data", which is to be deleted'),
    })
  })

  test('passes outputs on as known or not known yet, also to stacks outside the manifests', async ({ site }) => {
    const base = (name: string) => {
      const outputs = { label: { value: name }, made: { value: { get_resource: name } } }
      return heatStack('base', {
        cloud: CLOUD,
        template: { inline: hot({ resources: { [name]: { type: 'OS::Neutron::Net' } }, outputs }) },
        outputsTo: { configMap: 'out' },
      })
    }
    const reading = (name: string, source: object, inline = echo()) =>
      heatStack(name, { template: { inline }, parametersFrom: [{ name: 'value', ...source }] })
    const made = { stackOutputRef: { name: 'base', key: 'made' } }
    const switched = hot({
      parameters: { value: { type: 'string', immutable: true } },
      resources: {
        maybe: {
          type: 'OS::Heat::Value',
          condition: { not: { equals: [{ get_param: 'value' }, ''] } },
          properties: { value: 1 },
        },
      },
    })
    const readers = [
      reading('known', { stackOutputRef: { name: 'base', key: 'label' } }),
      reading('unknown', made),
      reading('published', { configMapKeyRef: { name: 'out', key: 'label' } }),
      reading('switched', made, switched),
    ]
    expect(await plan(site, [credentials(), ...readers, base('one')])).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('Stacks: 5 created.'),
    })
    await site.apply(credentials(), base('one'), ...readers)
    for (const { metadata } of readers) await site.until(metadata.name, 'Succeeded')
    const becomes = (after: string) => ({ changes: [{ differences: [{ property: 'value', after }] }] })
    expect((await plan(site, [base('two')], '-o', 'json')).stacks).toMatchObject({
      known: becomes('two'),
      published: becomes('two'),
      unknown: becomes('(known once applied)'),
      switched: { changes: [{ path: 'maybe', action: 'Delete', conditional: true }] },
    })
  })

  test('keeps what an apply keeps, and exits with 4 for a user who may not read the state', async ({ site }) => {
    const stack = (value: string) => heatStack('s', { template: { inline: echo() }, parameters: { value } })
    await site.apply(stack('a'))
    await site.until('s', 'Succeeded')
    await site.patch('s', { spec: { paused: true } })
    expect((await plan(site, [stack('b')])).stdout).toMatch(
      /value: a -> b.*lacks spec.paused.*until spec.paused is unset/s,
    )
    await site.kubectl(['create', 'serviceaccount', 'viewer'])
    await site.kubectl(['create', 'role', 'viewer', '--verb=get,list', '--resource=heatstacks'])
    await site.kubectl(['create', 'rolebinding', 'viewer', '--role=viewer', `--serviceaccount=${site.name}:viewer`])
    const viewer = userOf(site, { 's.json': JSON.stringify(stack('b')) }).as(
      await site.kubeconfigFor(site.name, 'viewer'),
    )
    expect(await viewer('plan -f s.json')).toMatchObject({
      code: 4,
      stdout: expect.stringContaining('may not read the state'),
    })
  })
})

const COLLECTIONS: Record<string, [service: string, collection: string, item: string]> = {
  'OS::Neutron::Net': ['network', 'networks', 'network'],
  'OS::Cinder::Volume': ['volume', 'volumes', 'volume'],
  'OS::Nova::Server': ['compute', 'servers', 'server'],
}

interface CloudObject {
  readonly type: string
  readonly id: string
  /** Undefined if the cloud does not have it. */
  readonly name?: string
}

async function lookUp({ type, id }: CloudObject): Promise<CloudObject> {
  const [service, collection, item] = COLLECTIONS[type]!
  const found: KubeObject = await api((await testCloud()).cloud, service).find([collection, id])
  return { type, id, name: found?.[item].name }
}

/** By `stack/path`. */
async function objectsOf(stacks: KubeObject[]): Promise<Map<string, CloudObject>> {
  const rows = stacks.flatMap(({ metadata, status }) =>
    status.resources.map(async ({ path, type, physicalId: id }: KubeObject) => [
      `${metadata.name}/${path}`,
      await lookUp({ type, id }),
    ]),
  )
  return new Map(await Promise.all(rows))
}

/** What the cloud shows to have happened, each as `stack/path action`. `origins` has the old paths of what was to move. */
async function eventsBetween(
  before: Map<string, CloudObject>,
  after: Map<string, CloudObject>,
  origins: Map<string, string>,
): Promise<string[]> {
  const byId = new Map([...before.values()].map((object) => [object.id, object]))
  const events = [...after].flatMap(([path, { id, name }]) => {
    expect(name).toBeDefined()
    const from = [...before].find(([old, object]) => old === origins.get(path) && object.id !== id)
    if (from) return [`${path} Move`, `${path} Replace`]
    if (!byId.has(id)) return `${path} ${before.has(path) ? 'Replace' : 'Create'}`
    return [
      ...(before.get(path)?.id === id ? [] : [`${path} Move`]),
      ...(byId.get(id)!.name === name ? [] : [`${path} Update`]),
    ]
  })
  for (const [path, object] of before) {
    const isGone = (await lookUp(object)).name === undefined
    const now = [...origins].find(([, old]) => old === path)?.[0] ?? path
    if (events.includes(`${now} Replace`)) expect(isGone).toBe(true)
    else if (isGone) events.push(`${path} Delete`)
  }
  return events.toSorted()
}

/** Applies the folder as a GitOps tool would, approves what waits, and gives the stacks once they have settled. */
async function sync(site: Site, folder: string, commits: RandomCommits, side: string[]) {
  const pruned = ['heatstack.dev/v1/HeatStack', 'core/v1/ConfigMap', 'core/v1/Secret'].map(
    (kind) => `--prune-allowlist=${kind}`,
  )
  await site.kubectl([
    'apply',
    '-k',
    folder,
    ...(side.length > 0 ? side : ['--prune', '-l', TRACKED, ...pruned, '--wait=false']),
  ])
  const seen = new Set<string>(site.history.map(({ metadata }) => metadata.name))
  const gone = [...seen].filter((name) => !commits.stacks.has(name))
  if (side.length > 0 && gone.length > 0)
    await site.kubectl(['delete', 'hs', ...gone, '--ignore-not-found', '--wait=false'])
  const approved = new Map<string, string>()
  const stacks = await vi.waitFor(async () => {
    const live: KubeObject[] = await Promise.all([...commits.stacks.keys()].map((name) => site.get('hs', name)))
    for (const { metadata, status } of live.filter((each) => ready(each)?.reason === 'AwaitingApproval')) {
      if (approved.get(metadata.name) === status.plan.id) continue
      approved.set(metadata.name, status.plan.id)
      await site.request(metadata.name, 'approve', status.plan.id)
    }
    for (const stack of live) {
      const { upstream } = commits.stacks.get(stack.metadata.name)!
      const wanted = upstream
        ? live.find(({ metadata }) => metadata.name === upstream.name).status.outputs?.[upstream.key]
        : 'none'
      expect(stack.status.observedGeneration).toBe(stack.metadata.generation)
      expect(`${ready(stack).reason} ${stack.status.outputs?.seen}`, ready(stack).message).toBe(`Succeeded ${wanted}`)
    }
    for (const name of gone) expect(await site.get('hs', name)).toBeUndefined()
    return live
  }, PATIENCE)
  return { stacks, approved: [...approved.keys()] }
}

test.concurrent.for(SEEDS)('plan -k equals what the operator then does, with seed %i', async (seed, { site }) => {
  const commits = new RandomCommits(seed)
  const { cwd, heat } = userOf(site)
  copyFileSync('examples/gitops/base/name-references.yaml', join(cwd, 'name-references.yaml'))
  let before = new Map<string, CloudObject>()
  let names: string[] = []
  for (let commit = 0; commit <= COMMITS; commit++) {
    const story = `commit ${commit} (${commit > 0 ? commits.commit().join(', ') : 'the first'})`
    for (const [path, text] of Object.entries(commits.files())) writeFileSync(join(cwd, path), text)
    const { code, stdout, stderr } = await heat('plan -k . -o json')
    expect(stderr, story).toBe('')
    expect(stdout).not.toContain('hunter')
    const plans: StackPlan[] = JSON.parse(stdout).stacks
    const { stacks, approved } = await sync(site, cwd, commits, seed % 2 === 0 ? ['--server-side'] : [])
    const after = await objectsOf(stacks)
    const happened = await eventsBetween(before, after, commits.origins())

    const changes = plans.flatMap(({ name, changes: all }) =>
      all!.filter(({ toStack }) => !toStack).map((change) => ({ ...change, path: `${name}/${change.path}` })),
    )
    const planned = changes.filter(
      ({ path, action, conditional }) => !conditional || happened.includes(`${path} ${action}`),
    )
    expect(planned.map(({ path, action }) => `${path} ${action}`).toSorted(), story).toEqual(happened)
    for (const { path, differences = [] } of changes) {
      const name = differences.find(({ property }) => property === 'name')?.after
      if (typeof name === 'string' && /^\w+$/.test(name)) expect(after.get(path)?.name, story).toBe(name)
    }
    const named = (test: (plan: StackPlan) => unknown) =>
      plans
        .filter(test)
        .map(({ name }) => name)
        .toSorted()
    expect(
      named(({ needsApproval }) => needsApproval),
      story,
    ).toEqual(approved.toSorted())
    expect(
      named(({ action }) => action === 'Create'),
      story,
    ).toEqual([...commits.stacks.keys()].filter((name) => !names.includes(name)).toSorted())
    expect(
      named(({ action }) => action === 'Delete' || action === 'Abandon'),
      story,
    ).toEqual(names.filter((name) => !commits.stacks.has(name)).toSorted())
    if (happened.some((event) => /Replace|Delete/.test(event))) expect(code, story).toBe(3)
    if (process.env.PRPLAN_DEBUG) console.log(seed, story, happened, changes.length - planned.length)
    ;[before, names] = [after, [...commits.stacks.keys()]]
  }
  expect(await heat('plan -k .')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Stacks: ${names.length} unchanged.`),
  })
})
