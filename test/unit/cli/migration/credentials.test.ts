import { join } from 'node:path'
import { expect, test } from 'vitest'
import { localCredentials } from '../../../../src/cli/migration/credentials.ts'
import { folderOf } from '../plugin.ts'

function home() {
  const folder = folderOf({ 'ca.pem': 'CERTIFICATE', 'openstack/secure.yaml': 'clouds: {}' })
  const clouds = `clouds: {old: {cacert: ${join(folder, 'ca.pem')}, auth: {auth_url: 'https://cloud.invalid'}}}`
  return { XDG_CONFIG_HOME: folder, OS_CLIENT_CONFIG_FILE: join(folderOf({ 'mine.yaml': clouds }), 'mine.yaml') }
}

test('a cloud comes with its secure.yaml and the certificate that it names', () => {
  const { keys, name } = localCredentials(undefined, { ...home(), OS_CLOUD: 'old' })!
  expect([name, keys.get('ca.pem'), keys.get('secure.yaml')]).toEqual(['old', 'CERTIFICATE', 'clouds: {}'])
})

test('OS_* variables serve only when no cloud is named, since they may be for another project', () => {
  const variables = { ...home(), OS_AUTH_URL: 'https://other.invalid' }
  expect(localCredentials(undefined, variables)!.keys.get('OS_AUTH_URL')).toBe('https://other.invalid')
  expect(localCredentials('new', variables)).toBeUndefined()
})

test('OS_PROFILE may stand in for OS_AUTH_URL', () => {
  expect(localCredentials(undefined, { OS_PROFILE: 'vendor' })?.keys.get('OS_PROFILE')).toBe('vendor')
})
