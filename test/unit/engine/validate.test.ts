import { describe, expect, test } from 'vitest'
import type { ResourceType } from '../../../src/engine/resource/resource-type.ts'
import { reference, string } from '../../../src/engine/resource/schema.ts'
import { validateStack } from '../../../src/engine/validate/validate.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { describeProblem, TemplateError } from '../../../src/hot/core/template-error.ts'
import { UNKNOWN } from '../../../src/hot/value/value.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { objectType } from '../../../src/resources/common/define.ts'
import { heatService } from '../../../src/resources/heat/index.ts'

const untouched = () => Promise.reject(new Error('validation must not use the cloud'))
const machine = objectType({
  name: 'Test::Machine',
  summary: 'A machine.',
  properties: { name: string('Name.'), flavor: reference('nova.flavor', 'Flavor.') },
  attributes: { address: 'Address.' },
  create: untouched,
  delete: untouched,
  read: untouched,
})
const catalogue = {
  types: new Map<string, ResourceType<Cloud>>([...heatService.types, machine].map((type) => [type.name, type])),
  missing: new Map([['OS::Trove::Instance', 'it is a test.']]),
}

function validate(body: string, files: Record<string, string> = {}, limits = DEFAULT_LIMITS) {
  const file = (path: string, text: string) => ({ path, text: `heat_template_version: 2021-04-16\n${text}` })
  const others = Object.entries(files).map(([path, text]) => file(path, text))
  const input = { template: file('main.yaml', body), environments: [], files: others, parameters: new Map() }
  const identity = { name: UNKNOWN, id: UNKNOWN, projectId: UNKNOWN, region: UNKNOWN } as const
  return validateStack(input, identity, { catalogue, limits, missingParameters: 'unknown' })
}

function problems(...args: Parameters<typeof validate>) {
  try {
    validate(...args)
    return []
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error
    return error.problems.map(describeProblem)
  }
}

const group = (count: number | string, member: string) =>
  `{type: OS::Heat::ResourceGroup, properties: {count: ${count}, resource_def: ${member}}}`

describe('a valid stack', () => {
  test('yields its look-ups, names and size at every depth', () => {
    const member = '{type: Test::Machine, properties: {name: "m%index%", flavor: small}}'
    const result = validate('resources:\n  a: {type: child.yaml}', {
      'child.yaml': `resources:\n  g: ${group(2, member)}`,
    })
    expect(result).toMatchObject({
      needsCloud: true,
      resources: 4,
      givenNames: new Map(['m0', 'm1'].map((name) => [name, new Set(['Test::Machine'])])),
    })
    expect(result.lookups).toMatchObject([{ kind: 'nova.flavor', value: 'small', place: { file: 'child.yaml' } }])
  })

  test('has a large group counted from a sample of its members', () => {
    expect(validate(`resources:\n  g: ${group(5000, group(2, '{type: OS::Heat::None}'))}`).resources).toBe(15_001)
  })

  test('may take all its properties from one function', () => {
    const body = `resources:
  a: {type: OS::Heat::Value, properties: {value: {p: x}}}
  b: {type: child.yaml, properties: {get_attr: [a, value]}}
  c: {type: OS::Heat::Value, properties: {value: {get_attr: [b, out]}}}`
    expect(problems(body, { 'child.yaml': 'parameters: {p: {type: string}}\noutputs: {out: {value: 1}}' })).toEqual([])
  })

  test('needs no cloud if nothing in it does', () => {
    expect(validate('resources:\n  a: {type: OS::Heat::TestResource}').needsCloud).toBe(false)
  })

  test('may read any member of a group whose size is not known', () => {
    const body = `parameters:\n  n: {type: number}\nresources:
  g: ${group('{get_param: n}', '{type: Test::Machine}')}
  v: {type: OS::Heat::Value, properties: {value: {get_attr: [g, resource.7.address]}}}`
    expect(problems(body)).toEqual([])
  })
})

describe('an invalid stack', () => {
  test('has all its problems reported at once, each with its place and advice', () => {
    const body = `resources:
  a: {type: Test::Machin}
  b: {type: OS::Trove::Instance}
  c: {type: Test::Machine, properties: {flavour: x}, deletion_policy: Snapshot}
outputs:
  o:
    value:
      - {get_attr: [c, adress]}
      - {get_attr: [c, colour]}`
    expect(problems('resources: {a: {type: Test::MachineInstance}}')).toEqual([
      expect.stringContaining('Did you mean "Test::Machine"'),
    ])
    expect(problems(body)).toEqual([
      expect.stringMatching(/^main.yaml:3:.*unknown resource type.*Did you mean "Test::Machine"/),
      expect.stringMatching(/^main.yaml:4:.*Heat has the type "OS::Trove::Instance"/),
      expect.stringMatching(/^main.yaml:5:.*Snapshot/),
      expect.stringMatching(/^main.yaml:5:.*Did you mean "flavor"/),
      expect.stringMatching(/^main.yaml:9:.*Did you mean "address"/),
      expect.stringMatching(/^main.yaml:10:.*no attribute "colour"/),
    ])
  })

  test('has a fault of every member reported once', () => {
    const member = '{type: OS::Heat::TestResource, properties: {fail: "x%index%"}}'
    expect(problems(`resources:\n  g: ${group(50, member)}`)).toHaveLength(1)
  })

  test('is refused when a resource reads an output that a nested template lacks', () => {
    const body = `resources:
  v: {type: OS::Heat::Value, properties: {value: {get_attr: [a, adress]}}}
  a: {type: child.yaml}`
    const found = problems(body, { 'child.yaml': 'outputs:\n  address: {value: 1}' })
    expect(found).toEqual([expect.stringContaining('Did you mean "address"')])
  })

  test.for([
    ['one vast group', group('100000000000000000000', '{type: OS::Heat::None}')],
    ['groups of groups', group(1000, group(1000, group(1000, '{type: OS::Heat::None}')))],
  ])('is refused for %s', ([, resource]) => {
    expect(problems(`resources:\n  g: ${resource}`)).toEqual([expect.stringContaining('limit')])
  })

  test('is refused just past the limit on resources, and not at it', () => {
    const body = `resources:\n  g: ${group(5, group(2, '{type: OS::Heat::None}'))}`
    expect(problems(body, {}, { ...DEFAULT_LIMITS, resources: 16 })).toEqual([])
    expect(problems(body, {}, { ...DEFAULT_LIMITS, resources: 15 })).toHaveLength(1)
  })
})
