import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { outputOf, temporaryFolder } from '../../testbed/process/process.ts'
import { startApi } from '../api-server.ts'
import { HeatEndpoint, type ListedStack, pathTo } from '../heat-endpoint.ts'
import { Lab } from '../lab.ts'
import { line, Samples } from '../report.ts'
import type { Rig } from '../rig.ts'
import { chainOfValues, group, hot, numbered, value } from '../templates.ts'

const CLIENT = join(import.meta.dirname, '../timed_commands.py')
const [OURS, HEAT] = ['heatstack-api', 'Heat']
const PREFIX = 'bench-api-'
const READS_PER_ROUND = 9
/** The client asks for events at once, and then sleeps this many whole seconds between requests. 5 is its default. */
const POLL_SECONDS = [5, 1, 0]

interface Sizes {
  readonly stacks: number
  readonly chain: number
  /** Each has five values. */
  readonly groups: number
}

interface Read {
  readonly name: string
  /** The key of the answer, whose rows are counted to show that both sides do the same work. */
  readonly key: string
  path(stack: (name: string) => string): string
}

const READS: readonly Read[] = [
  { name: 'show', key: 'stack', path: (stack) => stack('chain') },
  { name: 'stack list', key: 'stacks', path: () => '/stacks' },
  { name: 'resource list', key: 'resources', path: (stack) => `${stack('nested')}/resources?nested_depth=2` },
  { name: 'event list', key: 'events', path: (stack) => `${stack('chain')}/events` },
]

function templatesFor({ stacks, chain, groups }: Sizes): Map<string, string> {
  const outputs = { last: { value: { get_attr: [`v${chain - 1}`, 'value'] } } }
  return new Map([
    ['chain', chainOfValues(chain, { outputs })],
    ['nested', hot({ resources: { outer: group(groups, group(5, value('member'))) } })],
    ...numbered(stacks - 2, (index): [string, string] => [`empty-${index}`, hot({})]),
  ])
}

/** Each is one HTTP request to the stack's own URL, timed to the end of its body. */
async function timeReads(samples: Samples, side: HeatEndpoint, stacks: readonly ListedStack[]): Promise<void> {
  const stack = (name: string): string => pathTo(stacks.find(({ stack_name }) => stack_name === PREFIX + name)!)
  for (const read of READS) {
    let text = ''
    for (let repeat = 0; repeat < READS_PER_ROUND; repeat++)
      text = await samples.time(`${read.name}: ${side.name}`, () => side.request('GET', read.path(stack)))
    const rows = z.record(z.string(), z.unknown()).parse(JSON.parse(text))[read.key]
    if (Array.isArray(rows)) samples.add(`${read.name}: ${side.name} (rows)`, rows.length)
  }
}

/** The first command loads the client, which takes as long on both sides and is reported apart. */
async function timeCreates(samples: Samples, side: HeatEndpoint, template: string): Promise<void> {
  const creates = POLL_SECONDS.map(
    (poll) => `stack create --wait --poll ${poll} -t '${template}' ${PREFIX}wait-${poll}`,
  )
  const env = { OS_CLOUD: undefined, OS_AUTH_TYPE: 'admin_token', OS_ENDPOINT: side.url, OS_TOKEN: side.token }
  const began = performance.now()
  const printed = await outputOf('/usr/bin/python3', [CLIENT, 'orchestration build info', ...creates], { env })
  const [, ...seconds] = z.array(z.number()).parse(JSON.parse(printed))
  samples.add("the client's start (s)", (performance.now() - began) / 1000 - seconds.reduce((sum, each) => sum + each))
  for (const [index, taken] of seconds.entries())
    samples.add(`create --wait --poll ${POLL_SECONDS[index]}: ${side.name} (s)`, taken)
  await side.delete('wait-')
}

async function compare(samples: Samples, sides: readonly HeatEndpoint[], sizes: Sizes, rounds: number): Promise<void> {
  const folder = temporaryFolder('bench')
  const template = join(folder.path, 'chain.json')
  writeFileSync(template, chainOfValues(sizes.chain))
  for (let round = 0; round < rounds; round++) for (const side of sides) await timeCreates(samples, side, template)
  folder.remove()

  const stacks = new Map<HeatEndpoint, ListedStack[]>()
  for (const side of sides)
    stacks.set(side, await samples.time(`make the stacks: ${side.name}`, () => side.create(templatesFor(sizes))))
  for (let round = 0; round < rounds; round++) for (const [side, made] of stacks) await timeReads(samples, side, made)
}

function report(samples: Samples, sizes: Sizes): void {
  line('sizes', `${sizes.stacks} stacks, a chain of ${sizes.chain} values, ${sizes.groups} nested groups of 5`)
  samples.print()
  for (const name of [...READS.map((read) => read.name), ...POLL_SECONDS.map((poll) => `create --wait --poll ${poll}`)])
    samples.ratio(`${name}: ${HEAT} / ${OURS}`, `${name}: ${HEAT} (s)`, `${name}: ${OURS} (s)`)
}

/** `percent` scales the stacks, the chain and the nested groups. */
export async function api(rig: Rig, rounds: number, percent: number): Promise<void> {
  const sizes = { stacks: 5 * percent, chain: percent, groups: Math.ceil(percent / 10) }
  const lab = await Lab.connect()
  const { token, authUrl, heatUrl } = await lab.logIn()
  const { daemon, url } = await startApi(rig.cluster.kubeconfig, authUrl)
  const sides = [
    new HeatEndpoint({ name: OURS, url: `${url}/v1/${lab.cloud.projectId}`, token, prefix: PREFIX }),
    new HeatEndpoint({ name: HEAT, url: heatUrl, token, prefix: PREFIX }),
  ]
  const samples = new Samples()
  const removeAll = async (): Promise<void> => {
    await sides[0]!.delete().finally(() => sides[1]!.delete())
  }
  try {
    // A run that was killed leaves its stacks in Heat.
    await removeAll()
    await compare(samples, sides, sizes, rounds)
    report(samples, sizes)
  } finally {
    await removeAll().finally(() => daemon.kill('SIGTERM'))
  }
}
