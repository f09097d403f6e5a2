import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { type DataObject, pathOf, SECRETS } from '../../kube/objects.ts'
import { decodeCredentialKeys } from '../../sources/credential-keys.ts'
import { cloudNames, readCloudsYaml } from '../../openstack/config/clouds-yaml.ts'
import type { SettingsSource } from '../../openstack/config/settings.ts'
import { UserError } from '../../client/user-error.ts'
import { withCluster } from '../actions/connect.ts'
import type { MigrationOptions } from '../options/migration-options.ts'

export interface Credentials extends SettingsSource {
  /** Where they were found, for messages. */
  readonly origin: string
}

type Variables = Readonly<Record<string, string | undefined>>

/** The first file of this name in the folders that the `openstack` client searches. */
function configFile(stem: string, given: string | undefined, variables: Variables): string | undefined {
  const folders = ['.', join(variables.XDG_CONFIG_HOME || join(homedir(), '.config'), 'openstack'), '/etc/openstack']
  const usual = folders.flatMap((folder) => ['yaml', 'yml', 'json'].map((ending) => join(folder, `${stem}.${ending}`)))
  return [...(given ? [given] : []), ...usual].find((path) => existsSync(path))
}

function contentsOf(path: string, key = basename(path)): string {
  try {
    return decodeCredentialKeys([[key, readFileSync(path)]]).get(key) ?? ''
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${error instanceof Error ? error.message : String(error)}`)
  }
}

/** Our OpenStack client reads no files, so each certificate is passed to it as a key named after its file. */
function certificates(paths: readonly (string | undefined)[]): [string, string][] {
  return paths.flatMap((path) => (path && existsSync(path) ? [[basename(path), contentsOf(path)]] : []))
}

function fromCloudsYaml(name: string | undefined, variables: Variables): Credentials | undefined {
  const path = configFile('clouds', variables.OS_CLIENT_CONFIG_FILE, variables)
  if (path === undefined) return undefined
  const keys = new Map([['clouds.yaml', contentsOf(path, 'clouds.yaml')]])
  if (name === undefined || !cloudNames(keys, 'clouds.yaml').includes(name)) return undefined
  const extraFiles = { secure: variables.OS_CLIENT_SECURE_FILE, 'clouds-public': undefined }
  for (const [stem, given] of Object.entries(extraFiles)) {
    const found = configFile(stem, given, variables)
    if (found) keys.set(`${stem}.yaml`, contentsOf(found, `${stem}.yaml`))
  }
  const entry = readCloudsYaml(keys, 'clouds.yaml', { name })
  const files = certificates(['cacert', 'verify', 'cert', 'key'].map((option) => entry.get(option)))
  return { keys: new Map([...files, ...keys]), name, origin: `cloud "${name}" in ${path}` }
}

function fromVariables(variables: Variables): Credentials | undefined {
  if (!variables.OS_AUTH_URL && !variables.OS_PROFILE) return undefined
  const own = Object.entries(variables).flatMap(([key, text]): [string, string][] =>
    key.startsWith('OS_') && text ? [[key, text]] : [],
  )
  const files = certificates([variables.OS_CACERT, variables.OS_CERT, variables.OS_KEY])
  return { keys: new Map([...files, ...own]), origin: 'the OS_* variables' }
}

export function localCredentials(cloud: string | undefined, variables: Variables): Credentials | undefined {
  const name = cloud ?? (variables.OS_CLOUD || undefined)
  return name === undefined ? fromVariables(variables) : fromCloudsYaml(name, variables)
}

function readSecret(options: MigrationOptions): Promise<Credentials> {
  return withCluster(options, async ({ client, namespace }) => {
    const secret = await client.find<DataObject>(pathOf(SECRETS, { namespace, name: options.cloudSecret }))
    if (!secret) throw new UserError(`it is not in namespace ${namespace}`)
    const entries = Object.entries(secret.data ?? {})
    const keys = decodeCredentialKeys(entries.map(([key, text]) => [key, Buffer.from(text, 'base64')]))
    return { keys, name: options.cloud, origin: `Secret ${namespace}/${options.cloudSecret}` }
  })
}

/** The local credentials, found as the `openstack` client finds them, or else those in the cluster's Secret. */
export async function findCredentials(options: MigrationOptions): Promise<Credentials> {
  const found =
    localCredentials(options.cloud, process.env) ??
    (await readSecret(options).catch((error: unknown) => {
      const local = options.cloud ? `no clouds.yaml here has a cloud "${options.cloud}"` : '--cloud is not given'
      const cause = error instanceof Error ? error.message : String(error)
      throw new UserError(`no credentials: ${local}, and Secret "${options.cloudSecret}" cannot be read: ${cause}`)
    }))
  return { ...found, region: options.region }
}
