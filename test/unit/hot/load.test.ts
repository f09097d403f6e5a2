import { describe, expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { describeProblem } from '../../../src/hot/core/template-error.ts'
import { referencedFiles, resolvePath } from '../../../src/hot/template/file-references.ts'
import { UNKNOWN } from '../../../src/hot/value/value.ts'
import { evaluate, HEADER, IDENTITY, load, nest, NOTHING_KNOWN, output, problems } from './fixture.ts'

describe('errors', () => {
  const BROKEN = `parameters:
  size: {type: nubmer}
resources:
  server:
    type: OS::Nova::Server
    depend_on: volume
    properties: {port: {get_resource: prot}, name: web}
  port: {type: OS::Neutron::Port}
Outputs: {}
`

  test('all come in one pass, each with its place and a suggestion', () => {
    expect(problems(() => load(BROKEN))).toEqual([
      'main.yaml:10:1 Outputs: unknown section "Outputs". Did you mean "outputs"?',
      expect.stringMatching(/^main.yaml:3:10 parameters.size.type: .* Did you mean "number"\?$/),
      'main.yaml:7:5 resources.server.depend_on: unknown resource key "depend_on". Did you mean "depends_on"?',
      'main.yaml:8:25 resources.server.properties.port.get_resource: there is no resource "prot". Did you mean "port"?',
    ])
  })

  test('when they are reported, the broken parts are unknown and the rest is usable', () => {
    const reported: string[] = []
    const stack = load(BROKEN, { report: (problem) => reported.push(describeProblem(problem)) })
    expect(reported).toEqual(problems(() => load(BROKEN)))
    expect(stack.parameters.get('size')).toBe(UNKNOWN)
    expect(stack.resources.get('server')?.properties.evaluate(NOTHING_KNOWN)).toEqual(
      new Map<string, unknown>([
        ['port', UNKNOWN],
        ['name', 'web'],
      ]),
    )
  })

  test('one expression gives all of its faults', () => {
    expect(problems(() => evaluate('[{get_param: a}, {get_param: b}]'))).toHaveLength(2)
  })

  test('a malformed condition is reported once', () => {
    expect(problems(() => evaluate('{if: [c, 1, 2]}', 'conditions: {c: [x]}'))).toHaveLength(1)
  })

  test('a cycle of resources, conditions, types or templates is spelled out', () => {
    const port = (other: string) => `{type: OS::Neutron::Port, properties: {name: {get_attr: [${other}, name]}}}`
    expect(() => load(`resources: {a: ${port('b')}, b: ${port('a')}}`)).toThrow('a -> b -> a')
    expect(() => evaluate('{if: [a, 1, 2]}', 'conditions: {a: {not: b}, b: {not: a}}')).toThrow('a -> b -> a')
    expect(() => load('resources: {a: {type: A}}', { environments: ['resource_registry: {A: B, B: A}'] })).toThrow(
      'A -> B -> A',
    )
    expect(() => load('resources: {a: {type: A}}', { environments: ['resource_registry: {"A*": "AA*"}'] })).toThrow(
      'A -> AA -> AAA',
    )
    const stack = load('resources: {a: {type: c.yaml}}', {
      files: { 'c.yaml': `${HEADER}resources: {a: {type: main.yaml}}` },
    })
    expect(() => nest(nest(stack, 'a'), 'a')).toThrow('main.yaml -> c.yaml -> main.yaml')
  })
})

describe('conditions that are not known yet', () => {
  const OPEN = 'parameters: {p: {type: boolean}}\nconditions: {c: {get_param: p}}\n'
  const missingParameters = 'unknown'

  test('keep the resource, and order it after what either branch reads', () => {
    const none = '{type: OS::Heat::None}'
    const stack = load(
      `${OPEN}resources: {x: ${none}, y: ${none}, a: {type: T, condition: c, properties: {k: {if: [c, {get_resource: x}, {get_resource: y}]}}}}`,
      { missingParameters },
    )
    expect(stack.undecided).toBe(true)
    expect(stack.resources.get('a')?.dependsOn).toEqual(['x', 'y'])
  })

  test('do not make a cycle of branches that exclude each other', () => {
    const body = `${OPEN}resources:
  a: {type: T, properties: {k: {if: [c, {get_resource: b}, 1]}}}
  b: {type: T, properties: {k: {if: [c, 1, {get_resource: a}]}}}`
    expect([...load(body, { missingParameters }).resources.values()].flatMap(({ dependsOn }) => dependsOn)).toEqual([])
  })

  test('put off a recursion that they may end', () => {
    const body = `${OPEN}resources: {a: {type: main.yaml, condition: c, properties: {p: {get_param: p}}}}\noutputs: {out: {value: 1}}`
    const inner = nest(load(body, { missingParameters }), 'a')
    expect([inner.undecided, inner.resources.size, output(inner)]).toEqual([true, 0, UNKNOWN])
  })
})

describe('parameters', () => {
  const TEXT = 'parameters: {p: {type: string, immutable: true, constraints: [{custom_constraint: nova.flavor}]}}'

  test("an explicit value beats an environment's, and goes to the cloud to be checked", () => {
    const stack = load(TEXT, { parameters: { p: 'm1.small' }, environments: ['parameters: {p: m1.large}'] })
    expect(stack.lookups).toMatchObject([{ kind: 'nova.flavor', value: 'm1.small', secret: false }])
    expect(stack.immutableParameters).toEqual(['p'])
  })

  test('a manifest must quote a boolean or a fraction for a string', () => {
    const from = (p: boolean | number | bigint) => load(TEXT, { parameters: { p }, parametersFromManifest: true })
    expect(() => from(false)).toThrow('quote the value')
    expect(() => from(1.1)).toThrow('quote the value')
    expect(from(8n).parameters.get('p')).toBe('8')
  })

  test('merge strategies that conflict are refused', () => {
    const environments = ['merge', 'overwrite'].map(
      (strategy) => `parameter_merge_strategies: {p: ${strategy}}\nparameters: {p: a}`,
    )
    expect(() => load(TEXT, { environments })).toThrow(
      'env1.yaml:2:14 parameters.p: parameter "p": the merge strategy "overwrite" conflicts',
    )
  })

  test('the event sinks of all environments count', () => {
    const environments = ['event_sinks: [first]', 'event_sinks: [second]']
    expect(load('', { environments }).environment.eventSinks.map(({ value }) => value)).toEqual(['first', 'second'])
  })
})

describe('the resource registry', () => {
  test("knows Heat's stock aliases", () => {
    expect(load('resources: {a: {type: OS::Quantum::Net}}').resources.get('a')?.implementation.name).toBe(
      'OS::Neutron::Net',
    )
  })

  test('gives hooks and restrictions by pattern, through groups', () => {
    const environments = [
      'resource_registry: {resources: {"web_[a-c]*": {hooks: pre-create, "?": {restricted_actions: [replace]}}}}',
    ]
    const stack = load('resources: {web_b1: {type: T}, web_d1: {type: T}}', { environments })
    const members = ['1', '10'].map((name) => ({ name, type: 'T', properties: null, origin: [] }))
    const summary = [...stack.resources.values()].map((group) => [
      group.hooks,
      [...stack.assemble(group, members, IDENTITY).resources.values()].map((member) => member.restrictedActions),
    ])
    expect(summary).toEqual([
      [['pre-create'], [['replace'], []]],
      [[], [[], []]],
    ])
  })
})

describe('files', () => {
  test('a path is relative to the file that names it', () => {
    const stack = load('resources: {a: {type: App::Db}}', {
      path: 'app/main.yaml',
      environments: [{ path: 'env/prod.yaml', text: 'resource_registry: {App::Db: ../lib/db.yaml}' }],
      files: {
        'lib/db.yaml': `${HEADER}outputs: {out: {value: {get_file: ./boot.sh}}}`,
        'lib/boot.sh': 'near',
        'boot.sh': 'far',
      },
    })
    expect(output(nest(stack, 'a'))).toBe('near')
  })

  test('a missing template is named as it was resolved', () => {
    expect(() =>
      load('resources: {a: {type: db.yaml}}', { path: 'app/main.yaml', files: { 'app/dbs.yaml': '' } }),
    ).toThrow('the file "app/db.yaml" is not among the stack\'s files. Did you mean "app/dbs.yaml"?')
  })

  test.each([
    ['a/b.yaml', '../../c.sh', '../c.sh'],
    ['a/b.yaml', '/etc/c.sh', '/etc/c.sh'],
    ['https://example.org/a/b.yaml?ref=1', '../c.sh', 'https://example.org/c.sh'],
    ['a/b.yaml', 'https://example.org/c.sh', 'https://example.org/c.sh'],
  ])('in %s, %s means %s', (from, reference, expected) => {
    expect(resolvePath(from, reference)).toBe(expected)
  })

  test('the files that a template or an environment names are listed once each', () => {
    const list = (role: 'template' | 'environment', text: string) =>
      referencedFiles({ path: 'a/f.yaml', text }, role, DEFAULT_LIMITS).map((found) => `${found.role} ${found.path}`)
    const template = `resources:
  g: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: m.yaml, properties: {x: [{get_file: s}, {get_file: ./s}]}}}}
  c: {type: OS::Heat::ResourceChain, properties: {resources: [step.yaml, OS::Heat::None]}}`
    expect(list('template', template)).toEqual(['template a/m.yaml', 'file a/s', 'template a/step.yaml'])
    const environment =
      'resource_registry: {A: x.yaml, B: OS::Heat::None, resources: {r: {base_url: lib, hooks: pre-create, A: y.yaml}}}'
    expect(list('environment', environment)).toEqual(['template a/x.yaml', 'template a/lib/y.yaml'])
  })
})

test('a key that is indented with no-break spaces is told so', () => {
  expect(() => load('resources:\n\u00a0\u00a0a: 1')).toThrow(/main.yaml:3:1: a no-break space/)
  expect(() => load('', { environments: ['parameters:\n\u00a0a: 1'] })).toThrow(/env0.yaml:2:1: a no-break space/)
})
