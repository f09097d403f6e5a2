import { expect, test } from 'vitest'
import { editSpec } from '../../../src/client/spec/edit-spec.ts'

const reference = { name: 'password', secretKeyRef: { name: 'db', key: 'p' } }
const OLD = {
  cloud: { secretRef: { name: 'openstack' }, name: 'demo' },
  template: { inline: 'old' },
  environments: [{ path: 'e.yaml', inline: 'e' }],
  files: { 'a.sh': { inline: 'a' } },
  parameters: { size: 1, zone: 'a' },
  parametersFrom: [reference],
  rollbackOnFailure: true,
  requireApproval: 'Always' as const,
}
const NOTHING = { template: undefined, environments: [], files: [], parameters: new Map() }

test('an update replaces all that files and flags can give, and keeps references and policies', () => {
  const local = { ...NOTHING, template: { path: 't.yaml', text: 'new' } }
  expect(editSpec(OLD, local, {})).toEqual({
    cloud: OLD.cloud,
    template: { path: 't.yaml', inline: 'new' },
    parametersFrom: [reference],
    rollbackOnFailure: true,
    requireApproval: 'Always',
  })
})

test('--existing adds to what the stack has', () => {
  const local = { ...NOTHING, environments: [{ path: 'f.yaml', text: 'f' }], parameters: new Map([['password', 'x']]) }
  expect(editSpec(OLD, local, { existing: true, clearParameter: ['zone'], disableRollback: true })).toEqual({
    ...OLD,
    environments: [...OLD.environments, { path: 'f.yaml', inline: 'f' }],
    parameters: { size: 1, password: 'x' },
    parametersFrom: undefined,
    rollbackOnFailure: false,
  })
})

test.each([
  [{}, /--template, or --existing/],
  [{ existing: true, clearParameter: ['sise'] }, /Did you mean "size"/],
  [
    { existing: true, secretParameter: ['password=hunter2'] },
    /^--secret-parameter number 1 is not of the form parameter=secret\/key$/,
  ],
])('%j is refused', (options, message) => {
  expect(() => editSpec(OLD, NOTHING, options)).toThrow(message)
})
