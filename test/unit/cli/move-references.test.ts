import { expect, test } from 'vitest'
import { specSchema } from '../../../src/api/spec.ts'
import { referencesOf } from '../../../src/client/move/references.ts'

test('a move finds every object that a spec names, and takes no parameter for one', () => {
  const url = 'https://example.com/a'
  const spec = specSchema.parse({
    cloud: { secretRef: { name: 'cloud' } },
    template: { url, secretRef: { name: 'git' } },
    files: { secretRef: { configMapKeyRef: { name: 'files', key: 'a' } } },
    filesFrom: [
      { secretRef: { name: 'folder' } },
      { archive: { url, secretRef: { name: 'archive' } } },
      { sourceRef: { kind: 'GitRepository', name: 'infra' } },
    ],
    parameters: { secretRef: { name: 'only-a-value' } },
    parametersFrom: [{ name: 'p', secretKeyRef: { name: 'hidden', key: 'p' } }],
  })
  expect(referencesOf(spec)).toEqual([
    { kind: 'Secret', name: 'cloud', isLogin: true },
    { kind: 'Secret', name: 'git', isLogin: true },
    { kind: 'ConfigMap', name: 'files', key: 'a', isLogin: false },
    { kind: 'Secret', name: 'folder', isLogin: false },
    { kind: 'Secret', name: 'archive', isLogin: true },
    { kind: 'GitRepository', name: 'infra', isLogin: false },
    { kind: 'Secret', name: 'hidden', key: 'p', isLogin: false },
  ])
})
