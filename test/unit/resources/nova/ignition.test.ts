import { expect, test } from 'vitest'
import { withIgnitionFiles } from '../../../../src/resources/nova/server/ignition.ts'

const METADATA = '{"os-collect-config": {"note": "100% #1"}}'
const config = (storage: unknown) => JSON.stringify({ ignition: { version: '3.0.0' }, storage })

test("the agent's metadata joins an Ignition config's own files", async () => {
  const { files } = JSON.parse(withIgnitionFiles(config({ files: [{ path: '/etc/motd' }] }), METADATA)!).storage
  expect(files).toMatchObject([
    { path: '/etc/motd' },
    { path: '/var/lib/heat-cfntools/cfn-init-data', mode: 0o640 },
    {},
  ])
  expect(await (await fetch(files[1].contents.source)).text()).toBe(METADATA)
})

test.for(['#!/bin/sh', '{"ignition": {}}', '[]'])('%s is no Ignition config', (text) => {
  expect(withIgnitionFiles(text, METADATA)).toBeUndefined()
})

test('a storage section that cannot take files is refused', () => {
  expect(() => withIgnitionFiles(config({ files: 'none' }), METADATA)).toThrow('its files a list')
})
