import { expect, test } from 'vitest'
import { validateOffline } from '../../../src/engine/validate/offline.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { type Extras, Harness, inputOf } from '../../../testbed/engine/engine.ts'

const warnings = (template: object, extras?: Extras) =>
  validateOffline(inputOf(template, extras), { catalogue, limits: DEFAULT_LIMITS }, Date.now()).warnings.map(
    ({ message }) => message,
  )

const subnet = (cidr: object, more: object = {}) => ({
  parameters: { cidr: { type: 'string', default: 'CHANGE ME', ...cidr } },
  resources: {
    subnet: { type: 'OS::Neutron::Subnet', properties: { network: 'net', cidr: { get_param: 'cidr' }, ...more } },
  },
})

test("a placeholder for a parameter's default is a warning, and a stack that keeps it is Invalid", async () => {
  expect(warnings(subnet({}))).toEqual([expect.stringMatching(/"CHANGE ME" is not a network.*must give other values/)])
  const stack = new Harness()
  const { readiness } = await stack.apply(subnet({})).finally(() => stack.stop())
  expect(readiness).toMatchObject({ reason: 'Invalid', message: expect.stringContaining('CHANGE ME') })
})

test.for<[string, object, Extras?]>([
  ['is given', subnet({}), { parameters: { cidr: 'CHANGE ME' } }],
  ['comes from an environment', subnet({}), { environments: ['parameter_defaults: {cidr: CHANGE ME}'] }],
  ["breaks the parameter's own constraint", subnet({ constraints: [{ length: { max: 2 } }] })],
  ['is not the only fault', subnet({}, { ip_versoin: 4 })],
])('it is an error if it %s', ([, template, extras]) => {
  expect(() => warnings(template, extras)).toThrow(/"cidr"|CHANGE ME/)
})

test("a nested template's parameter may be left blank under parameter_defaults, but not left out", () => {
  const template = { resources: { inner: { type: 'inner.yaml' } } }
  const files = { 'inner.yaml': 'heat_template_version: rocky\nparameters: {image: {type: string}}' }
  expect(warnings(template, { files, environments: ['parameter_defaults: {image: }'] })).toEqual([])
  expect(() => warnings(template, { files })).toThrow('"image" is required')
})
