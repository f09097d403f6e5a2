import { beforeAll, describe, expect, test, vi } from 'vitest'
import { MOST_NAMES, MOST_REFERENCES } from '../../../src/api/admission.ts'
import { customResourceDefinition } from '../../../src/api/crd.ts'
import { type KubeObject, type Namespace, sharedCluster } from '../../../testbed/cluster/kubernetes.ts'

const SPEC = (customResourceDefinition() as KubeObject).spec.versions[0].schema.openAPIV3Schema.properties.spec
const TEMPLATE = { template: { inline: '' } }

/** Every text in a spec that is not a choice from a list. `[]` is an item and `*` a map's value. */
function texts(schema: KubeObject, path: string[] = []): string[] {
  if (schema.items) return texts(schema.items, [...path, '[]'])
  if (schema.additionalProperties) return texts(schema.additionalProperties, [...path, '*'])
  if (schema.type === 'string') return schema.enum ? [] : [path.join('.')]
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => texts(field, [...path, name]))
}

/** A new field is taken to name a Secret until it is listed here. */
const HARMLESS = [
  /^(template|environments\.\[\]|files\.\*)\.(inline|url|file|path|sha256)$/,
  /^filesFrom\.\[\]\.(archive\.(url|sha256)|sourceRef\.name)$/,
  /^ignoreChanges\./,
  /^outputsTo\.(labels|annotations)\.\*$/,
  /\.(configMapKeyRef|configMapRef)\.name$/,
  /Ref\.key$/,
  /^moved\.\[\]\.(from|to)$/,
  /^(cloud\.name|cloud\.region|filesFrom\.\[\]\.prefix|parametersFrom\.\[\]\.name|dependsOn\.\[\]\.name)$/,
  /^(outputsTo\.configMap|stackName|stackId|timeout|retryInterval|drift\.interval|adopt\.resources\.\*|tags\.\[\])$/,
]
const GUARDED = texts(SPEC).filter((path) => !HARMLESS.some((pattern) => pattern.test(path)))

/** The least that is valid and has `value` at `path`. */
function having(schema: KubeObject, [step, ...rest]: string[], value: string): unknown {
  if (step === undefined) return value
  if (step === '[]') return [having(schema.items, rest, value)]
  if (step === '*') return { file: having(schema.additionalProperties, rest, value) }
  const required = (schema.required ?? []).map((name: string) => [name, name === 'template' ? { inline: '' } : 'x'])
  const login = step === 'secretRef' && schema.properties.url && { url: 'https://example.test/a' }
  return { ...Object.fromEntries(required), ...login, [step]: having(schema.properties[step], rest, value) }
}

const longName = (index: number) => String(index).padStart(253, 'n')
const LONG_NAMES = Array.from({ length: MOST_NAMES + 1 }, (_, index) => longName(index))
const secretKey = (name: string) => ({ secretKeyRef: { name, key: 'k' } })

let ns: Namespace

function stack(name: string, spec: object, metadata = {}) {
  const object = { apiVersion: 'heatstack.dev/v1', kind: 'HeatStack', metadata: { name, ...metadata } }
  return JSON.stringify({ ...object, spec: { ...TEMPLATE, ...spec } })
}

/** `admitted`, or why not. */
async function as(user: string, args: string[], input?: string) {
  const { code, stderr } = await ns.tryKubectl([`--as=${user}`, ...args], { input })
  return code === 0 ? 'admitted' : stderr
}

const create = (user: string, spec: object) => as(user, ['create', '--dry-run=server', '-f', '-'], stack('new', spec))
const patch = (user: string, name: string, body: object) =>
  as(user, ['patch', 'hs', name, '--dry-run=server', '--type=merge', '-p', JSON.stringify(body)])
const store = (...args: Parameters<typeof stack>) => ns.kubectl(['create', '-f', '-'], { input: stack(...args) })

beforeAll(async () => {
  ns = await (await sharedCluster()).namespace()
  const apiVersion = 'rbac.authorization.k8s.io/v1'
  const bind = (user: string, kind: string, name: string) => ({
    apiVersion,
    kind: 'RoleBinding',
    metadata: { name: `${user}-${name}` },
    roleRef: { kind, name },
    subjects: [{ kind: 'User', name: user }],
  })
  const rules = [
    { apiGroups: [''], resources: ['secrets'], verbs: ['get'], resourceNames: ['mine', ...LONG_NAMES] },
    {
      apiGroups: ['heatstack.dev'],
      resources: ['heatstacks/outputs'],
      verbs: ['get'],
      resourceNames: ['mine', 'base'],
    },
    { apiGroups: ['heatstack.dev'], resources: ['heatstacks/state'], verbs: ['get'], resourceNames: ['mine'] },
  ]
  await ns.apply(
    { apiVersion, kind: 'Role', metadata: { name: 'by-name' }, rules },
    bind('some', 'Role', 'by-name'),
    bind('some', 'ClusterRole', 'heatstack-edit'),
    bind('none', 'ClusterRole', 'heatstack-edit'),
    bind('editor', 'ClusterRole', 'edit'),
    bind('viewer', 'ClusterRole', 'view'),
  )
  const patience = { timeout: 60_000, interval: 500 }
  await vi.waitFor(async () => expect(await create('editor', {})).toBe('admitted'), patience)
  await vi.waitFor(
    async () => expect(await create('none', { template: secretKey('db') })).toContain('may not get'),
    patience,
  )
})

describe('whoever writes a spec must be allowed to get what it names', () => {
  test('the schema has the places that are known', () => {
    expect(GUARDED).toEqual(
      expect.arrayContaining(['cloud.secretRef.name', 'files.*.secretKeyRef.name', 'outputsTo.secret']),
    )
  })

  test.for(GUARDED)('in %s', async (path) => {
    const spec = (name: string) => having(SPEC, path.split('.'), name) as object
    const why = path.includes('stackOutputRef')
      ? 'you need "get" on heatstacks/outputs "theirs"'
      : path.startsWith('moved')
        ? 'heatstacks/state "theirs"'
        : 'names Secret "theirs", which you may not get'
    expect(
      await Promise.all([
        create('some', spec('theirs')),
        create('some', spec('mine')),
        create('editor', spec('theirs')),
      ]),
    ).toEqual([expect.stringContaining(why), 'admitted', 'admitted'])
  })

  test("leave to read a stack's outputs is not leave to read a Secret of the same name", async () => {
    const outputs = { name: 'a', stackOutputRef: { name: 'base', key: 'k' } }
    expect(await create('some', { parametersFrom: [outputs] })).toBe('admitted')
    expect(await create('some', { parametersFrom: [outputs, { name: 'b', ...secretKey('base') }] })).toContain(
      'Secret "base"',
    )
  })

  test("leave to read a stack's outputs is not leave to take its resources", async () => {
    expect(await create('some', { moved: [{ stack: 'base', from: 'a', to: 'a' }] })).toContain(
      'heatstacks/state "base"',
    )
    expect(await create('none', { moved: [{ from: 'a', to: 'b' }] })).toBe('admitted')
  })

  test('a spec without Secrets needs no right to any', async () => {
    const spec = { template: { configMapKeyRef: { name: 'a', key: 'b' } }, dependsOn: [{ name: 'theirs' }] }
    expect(await create('none', spec)).toBe('admitted')
  })

  test.for(['state', 'inbox'])("nobody may publish outputs as another stack's %s", async (part) => {
    expect(await create('editor', { outputsTo: { secret: `heatstack-${part}-web-0123` } })).toContain('must not start')
  })
})

describe('on a stack whose Secret one may not get', () => {
  beforeAll(() => store('web', { cloud: { secretRef: { name: 'theirs' } } }, { finalizers: ['heatstack.dev/stack'] }))

  test('annotations, labels and deletion are free', async () => {
    const metadata = { annotations: { 'heatstack.dev/retry': '1' }, labels: { a: 'b' } }
    expect(await patch('none', 'web', { metadata })).toBe('admitted')
    expect(await as('none', ['delete', 'hs', 'web', '--dry-run=server'])).toBe('admitted')
  })

  test.for<[string, object]>([
    ['changing another field', { spec: { template: { inline: 'other' } } }],
    ['dropping the reference, since the state keeps what was read', { spec: { cloud: null } }],
    ['stripping the finalizer, to take the state over', { metadata: { finalizers: null } }],
  ])('%s is refused', async ([, body]) => {
    expect(await patch('some', 'web', body)).toContain('Secret "theirs"')
  })

  test('the operator removes its finalizer', async () => {
    const operator = 'system:serviceaccount:heatstack-system:heatstack-operator'
    expect(await patch(operator, 'web', { metadata: { finalizers: null } })).toBe('admitted')
  })

  test("the cluster's view role reads it, and not even its edit role writes the status", async () => {
    expect(await as('viewer', ['get', 'hs', 'web'])).toBe('admitted')
    expect(await create('viewer', {})).toContain('cannot create resource "heatstacks"')
    const status = await ns.tryKubectl(['auth', 'can-i', 'patch', 'hs', '--subresource=status', '--as=editor'])
    expect(status.stdout).toBe('no\n')
  })
})

describe('the largest specs stay within the cost that CEL allows', () => {
  const times = <T>(count: number, make: (index: number) => T) =>
    Array.from({ length: count }, (_, index) => make(index))

  /** Every list is full. `name` gives the Secret of the nth source, if it has one. */
  function largest(name: (index: number) => string | undefined) {
    const { files, environments, filesFrom, parametersFrom } = SPEC.properties
    let index = 0
    const source = () => {
      const secret = name(index++)
      return secret ? secretKey(secret) : { configMapKeyRef: { name: 'c', key: 'k' } }
    }
    return {
      files: Object.fromEntries(times(files.maxProperties, (n) => [String(n).padStart(4, '0'), source()])),
      environments: times(environments.maxItems, source),
      parametersFrom: times(parametersFrom.maxItems, () => ({ name: 'p', ...source() })),
      filesFrom: times(filesFrom.maxItems, () => ({ configMapRef: { name: 'c' } })),
    }
  }

  // Nearly all references are to the name that is found last, so each round compares them all again.
  const costliest = (last: string) => {
    const spec = largest(() => undefined)
    const names = times(MOST_REFERENCES, (index) => (index < MOST_NAMES - 1 ? longName(index) : last))
    spec.parametersFrom.splice(0, names.length, ...names.map((name) => ({ name: 'p', ...secretKey(name) })))
    return spec
  }

  test('with the most names and references that can be checked one by one, before and after a change', async () => {
    await store('large', costliest(longName(MOST_NAMES - 1)))
    expect(await patch('some', 'large', { spec: { paused: true } })).toBe('admitted')
    expect(await create('some', costliest(longName(99)))).toContain(`Secret "${longName(99)}"`)
  })

  test('with more, which need the right to every Secret', async () => {
    const advice = 'you need "get" on every Secret in the namespace'
    const everywhere = largest(() => 'mine')
    await store('largest', everywhere)
    expect(await patch('some', 'largest', { spec: { paused: true } })).toContain(advice)
    expect(await create('some', { environments: LONG_NAMES.map(secretKey) })).toContain(advice)
    expect(await create('editor', everywhere)).toBe('admitted')
  })
})

test("an abandoned stack's name goes only to someone who may get its state", async () => {
  const state = (name: string, of: string) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, labels: { 'heatstack.dev/abandoned': 'true' }, annotations: { 'heatstack.dev/stack': of } },
  })
  await ns.apply(state('state-of-left', 'left'), state('state-aside', 'aside.cloud-0123abcd'))
  const createAs = (user: string, name: string) => as(user, ['create', '--dry-run=server', '-f', '-'], stack(name, {}))
  await vi.waitFor(
    async () => expect(await createAs('none', 'aside')).toContain('"state-aside", which you may not get'),
    { timeout: 60_000 },
  )
  expect(await createAs('none', 'left')).toContain('"state-of-left", which you may not get')
  expect([await createAs('none', 'lefty'), await createAs('editor', 'left')]).toEqual(['admitted', 'admitted'])
})

test("only someone who may get every Secret gives a stack to Heat's API, which shows its secrets", async () => {
  const labelled = (project: string | null) => ({ labels: { 'heatstack.dev/project': project } })
  const advice = 'you need "get" on every Secret'
  await Promise.all([store('masked', {}), store('served', {}, labelled('one'))])
  expect(await patch('some', 'masked', { metadata: labelled('one') })).toContain(advice)
  expect(await patch('some', 'served', { metadata: labelled('two') })).toContain(advice)
  expect(await as('some', ['create', '-f', '-'], stack('new', {}, labelled('one')))).toContain(advice)
  expect([
    await patch('editor', 'masked', { metadata: labelled('one') }),
    await patch('some', 'served', { metadata: { labels: { team: 'a' } } }),
    await patch('some', 'served', { metadata: labelled(null) }),
  ]).toEqual(['admitted', 'admitted', 'admitted'])
})
