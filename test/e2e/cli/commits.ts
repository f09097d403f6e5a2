import { dump } from 'js-yaml'
import { Dice } from '../../../testbed/engine/virtual-clock.ts'
import { CLOUD, credentials, heatStack, hot } from '../harness.ts'

export const TRACKED = 'app.kubernetes.io/instance=shop'
const KINDS = ['net', 'volume', 'server'] as const

interface Resource {
  readonly kind: (typeof KINDS)[number]
  /** Where its text comes from. The text updates a network or a volume, and replaces a server. */
  source: string
}

interface Stack {
  readonly resources: Map<string, Resource>
  /** The values of the ConfigMap's key, the Secret's key, the file and the parameter. */
  readonly values: Record<'setting' | 'password' | 'script' | 'given', string>
  upstream?: { name: string; key: 'id' | 'label' }
  anchor: string
  deletionPolicy?: 'Delete'
  moved?: { stack?: string; from?: string; to?: string }[]
  ignored?: string
}

const SOURCES = ['setting', 'password', 'script', 'given', 'upstream']

function definitionOf({ kind, source }: Resource) {
  const text = source === 'script' ? { get_file: 'files/script' } : { get_param: source }
  if (kind === 'net') return { type: 'OS::Neutron::Net', properties: { name: text } }
  if (kind === 'volume') return { type: 'OS::Cinder::Volume', properties: { size: 1, name: text } }
  const machine = { flavor: 'm1.tiny', image: 'cirros', networks: [{ allocate_network: 'none' }] }
  return { type: 'OS::Nova::Server', properties: { ...machine, user_data_format: 'RAW', user_data: text } }
}

/** A repository of several stacks, to which each commit makes a few random edits. */
export class RandomCommits {
  readonly stacks = new Map<string, Stack>()
  readonly #dice: Dice
  #serial = 0

  constructor(seed: number) {
    this.#dice = new Dice(seed)
    for (let count = 0; count < 3; count++) this.#addStack()
  }

  /** Gives the names of the edits. */
  commit(): string[] {
    for (const stack of this.stacks.values()) stack.moved = undefined
    const edited = new Set<Stack>()
    // Each stack gets one edit, since two could undo each other's move.
    const edits = [...this.stacks].flatMap(([name, stack]) =>
      !edited.has(stack) ? `${name}: ${this.#edit(name, stack, edited)}` : [],
    )
    return this.stacks.size < 3 || this.#dice.below(1000) / 1000 < 0.2
      ? [...edits, `new stack ${this.#addStack()}`]
      : edits
  }

  /** The old `stack/path` of each resource that the last commit moves, by its new one. */
  origins(): Map<string, string> {
    const pairs = [...this.stacks].flatMap(([name, { moved = [], resources, anchor }]) =>
      moved.flatMap(({ stack = name, from, to }) =>
        (to ? [to] : [anchor, ...resources.keys()]).map(
          (path) => [`${name}/${path}`, `${stack}/${from ?? path}`] as const,
        ),
      ),
    )
    return new Map(pairs)
  }

  /** The files of the kustomization, but for its name references. */
  files(): Record<string, string> {
    const all = [...this.stacks]
    const kustomization = {
      resources: ['stacks.yaml'],
      configurations: ['name-references.yaml'],
      labels: [{ pairs: Object.fromEntries([TRACKED.split('=')]) }],
      configMapGenerator: all.flatMap(([name, { values }]) => [
        { name, files: [`template=${name}.json`], literals: [`setting=${values.setting}`] },
        { name: `${name}-files`, literals: [`script=${values.script}`] },
      ]),
      secretGenerator: [
        { name: 'openstack', files: ['clouds.yaml'] },
        ...all.map(([name, { values }]) => ({ name, literals: [`password=${values.password}`] })),
      ],
    }
    return {
      'kustomization.yaml': dump(kustomization),
      'clouds.yaml': credentials().stringData['clouds.yaml']!,
      'stacks.yaml': all.map(([name, stack]) => JSON.stringify(manifestOf(name, stack))).join('\n---\n'),
      ...Object.fromEntries(all.map(([name, stack]) => [`${name}.json`, templateOf(stack)])),
    }
  }

  #pick<T>(items: readonly T[]): T {
    return items[Math.floor((this.#dice.below(1000) / 1000) * items.length)]!
  }

  #fresh(prefix: string) {
    return `${prefix}${++this.#serial}`
  }

  #addResource({ resources }: Stack) {
    resources.set(this.#fresh('r'), { kind: this.#pick(KINDS), source: this.#pick(SOURCES) })
  }

  #addStack() {
    const others = [...this.stacks.keys()]
    const stack: Stack = {
      resources: new Map(),
      values: {
        setting: this.#fresh('v'),
        password: this.#fresh('hunter'),
        script: this.#fresh('v'),
        given: this.#fresh('v'),
      },
      upstream: others.length > 0 ? { name: this.#pick(others), key: this.#pick(['id', 'label'] as const) } : undefined,
      anchor: this.#fresh('anchor'),
      deletionPolicy: this.#pick(['Delete', undefined, undefined] as const),
    }
    for (let count = 0; count < 2; count++) this.#addResource(stack)
    stack.resources.set(this.#fresh('r'), { kind: this.#pick(KINDS), source: 'upstream' })
    const name = this.#fresh('s')
    this.stacks.set(name, stack)
    return name
  }

  #edit(name: string, stack: Stack, edited: Set<Stack>): string {
    edited.add(stack)
    const { resources, values } = stack
    const path = this.#pick([...resources.keys()])
    const resource = resources.get(path)!
    const rename = () => {
      const to = this.#fresh('r')
      resources.set(to, resource).delete(path)
      return to
    }
    const newValues = () => {
      for (const key of ['setting', 'password', 'script', 'given'] as const)
        if (this.#dice.below(1000) / 1000 < 0.6) values[key] = this.#fresh(key === 'password' ? 'hunter' : 'v')
    }
    const readers = [...this.stacks.values()].filter(({ upstream }) => upstream?.name === name)
    const edits: Record<string, () => unknown> = {
      values: newValues,
      'other values': newValues,
      nothing: () => undefined,
      add: () => this.#addResource(stack),
      remove: () => resources.size > 1 && resources.delete(path),
      rename,
      move: () => (stack.moved = [{ from: path, to: rename() }]),
      'move from another stack': () => {
        const [other, giver] = this.#pick([...this.stacks].filter(([, each]) => each !== stack)) ?? []
        if (!giver || edited.has(giver) || giver.resources.size < 2) return
        const [from, taken] = this.#pick([...giver.resources])
        const to = this.#fresh('r')
        edited.add(giver)
        giver.resources.delete(from)
        resources.set(to, taken)
        stack.moved = [{ stack: other, from, to }]
      },
      'rename the stack': () => {
        const to = this.#fresh('s')
        for (const reader of readers) reader.upstream!.name = to
        this.stacks.set(to, stack).delete(name)
        stack.moved = [{ stack: name }]
      },
      'new anchor': () => (stack.anchor = this.#fresh('anchor')),
      ignore: () => [(stack.ignored = stack.ignored ? undefined : path), newValues()],
      prune: () => {
        for (const reader of readers) reader.upstream = undefined
        this.stacks.delete(name)
      },
    }
    const edit = this.#pick(Object.keys(edits))
    edits[edit]!()
    return edit
  }
}

function templateOf({ resources, anchor }: Stack) {
  const names = ['setting', 'password', 'given', 'upstream']
  return hot({
    parameters: Object.fromEntries(names.map((name) => [name, { type: 'string', default: 'none' }])),
    resources: {
      [anchor]: { type: 'OS::Neutron::Net' },
      ...Object.fromEntries([...resources].map(([path, each]) => [path, definitionOf(each)])),
    },
    outputs: {
      id: { value: { get_resource: anchor } },
      label: { value: { get_param: 'setting' } },
      seen: { value: { get_param: 'upstream' } },
    },
  })
}

function manifestOf(name: string, { values, upstream, deletionPolicy, moved, ignored, resources }: Stack) {
  const property = resources.get(ignored ?? '')?.kind === 'server' ? 'user_data' : 'name'
  return heatStack(name, {
    cloud: CLOUD,
    template: { configMapKeyRef: { name, key: 'template' } },
    filesFrom: [{ configMapRef: { name: `${name}-files` }, prefix: 'files/' }],
    parameters: { given: values.given },
    parametersFrom: [
      { name: 'setting', configMapKeyRef: { name, key: 'setting' } },
      { name: 'password', secretKeyRef: { name, key: 'password' } },
      ...(upstream ? [{ name: 'upstream', stackOutputRef: upstream }] : []),
    ],
    ignoreChanges: ignored === undefined ? undefined : [{ path: ignored, properties: [property] }],
    deletionPolicy,
    moved,
  })
}
