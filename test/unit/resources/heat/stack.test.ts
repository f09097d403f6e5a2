import { expect, onTestFinished, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../../src/hot/core/limits.ts'
import { referencedFiles } from '../../../../src/hot/template/file-references.ts'
import { type Extras, Harness } from '../../../../testbed/engine/engine.ts'

const hot = (body: object) => JSON.stringify({ heat_template_version: '2021-04-16', ...body })

const INNER = hot({
  parameters: { names: { type: 'comma_delimited_list' } },
  resources: { held: { type: 'OS::Heat::Value', properties: { value: { get_param: 'names' } } } },
  outputs: {
    names: { value: { get_attr: ['held', 'value'] } },
    note: { value: { get_file: 'note.txt' } },
    broken: { value: { list_join: [',', { get_resource: 'held' }] } },
  },
})
const files = { 'lib/inner.yaml': INNER, 'lib/note.txt': 'beside it' }

const remote = (properties: object) => ({
  resources: {
    inner: { type: 'OS::Heat::Stack', properties: { template: { get_file: 'lib/inner.yaml' }, ...properties } },
  },
  outputs: {
    all: { value: { get_attr: ['inner', 'outputs'] } },
    one: { value: { get_attr: ['inner', 'outputs', 'names', 1] } },
  },
})
const linked = (TemplateURL: unknown) => ({
  resources: {
    inner: { type: 'AWS::CloudFormation::Stack', properties: { TemplateURL, Parameters: { names: 'a,b' } } },
  },
  outputs: { names: { value: { get_attr: ['inner', 'Outputs.names'] } }, ref: { value: { get_resource: 'inner' } } },
})

async function run(template: object, extras: Extras = { files }) {
  const stack = new Harness()
  onTestFinished(() => stack.stop())
  await stack.apply(template, extras)
  return stack
}

test("OS::Heat::Stack runs a template's text, which finds the files beside it", async () => {
  const stack = await run(remote({ parameters: { names: 'a,b' } }))
  expect(stack.outputs).toEqual({ all: { names: ['a', 'b'], note: 'beside it', broken: null }, one: 'b' })
})

test('AWS::CloudFormation::Stack gives outputs by prefix, and its ARN', async () => {
  const stack = await run(linked('lib/inner.yaml'))
  expect(stack.outputs).toEqual({
    names: ['a', 'b'],
    ref: expect.stringMatching(/^arn:openstack:heat::.*stacks\/test-inner-/),
  })
})

test.for([
  [remote({}), 'the parameter "names" of lib/inner.yaml needs a value'],
  [remote({ parameters: { names: '', name: '' } }), 'has no parameter "name"'],
  [remote({ template: hot({ resources: { a: { type: 'No::Such' } } }) }), 'template.yaml#inner:1:'],
  [remote({ template: { get_file: 'template.yaml' } }), 'a template includes itself without end'],
  [remote({ parameters: { names: '' }, context: { credential_secret_id: 'x' } }), 'one set of credentials'],
  [linked('https://elsewhere.example/t'), 'list any other under spec.files'],
] as const)('a fault is found before anything is made (%#)', async ([template, message]) => {
  const { view } = await run(template)
  expect(view.readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining(message) })
})

test('the files of an embedded template are gathered with it', () => {
  const roles = (template: object) =>
    referencedFiles({ path: 't.yaml', text: hot(template) }, 'template', DEFAULT_LIMITS).map(({ path, role }) => [
      path,
      role,
    ])
  expect(roles(remote({ parameters: { names: { get_file: 'names' } } }))).toEqual([
    ['lib/inner.yaml', 'template'],
    ['names', 'file'],
  ])
  expect(roles(linked('https://templates.example/a'))).toEqual([['https://templates.example/a', 'template']])
})

test.for([
  ['AWS::CloudFormation::Stack', { TemplateURL: 'lib/inner.yaml', Parameters: { names: 'a' } }],
  ['OS::Heat::AutoScalingGroup', { min_size: 1, max_size: 1, resource: { type: 'OS::Heat::None' } }],
] as const)('an attribute that an %s lacks spoils an output, but stops a resource', async ([type, properties]) => {
  const value = { get_attr: ['inner', 'Outputs.absent'] }
  const inner = { type, properties }
  const { view } = await run({ resources: { inner }, outputs: { absent: { value } } })
  expect([view.stackStatus, ...view.outputErrors.keys()]).toEqual(['CREATE_COMPLETE', 'absent'])
  const reader = { type: 'OS::Heat::Value', properties: { value } }
  expect((await run({ resources: { inner, reader } })).view.readiness).toMatchObject({ reason: 'Invalid' })
})
