import { createHash } from 'node:crypto'
import { dump } from 'js-yaml'

export const PASSWORD = 'simulator-password'
export const REGION = 'RegionOne'

/** A user and the project of the same name. */
export interface Account {
  readonly name: string
  readonly userId: string
  readonly projectId: string
  readonly admin: boolean
}

function stableId(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

function account(name: string): Account {
  return { name, userId: stableId(`user ${name}`), projectId: stableId(`project ${name}`), admin: name === 'admin' }
}

export const DEMO = account('demo')
export const ADMIN = account('admin')
export const TIGHT = account('tight')
export const ACCOUNTS: readonly Account[] = [DEMO, account('other'), TIGHT, ADMIN]
/** More users of the project `demo`, by their role. They name it by its id. */
export const COLLEAGUES: readonly Account[] = ['member', 'admin'].map((role) => ({
  ...account(`demo-${role}`),
  projectId: DEMO.projectId,
  admin: role === 'admin',
}))
export const APPLICATION_CREDENTIAL = { id: stableId('credential'), name: 'simulator', owner: DEMO }

export function accountNamed(cloud: string): Account {
  const found = cloud === 'demo-appcred' ? APPLICATION_CREDENTIAL.owner : ACCOUNTS.find(({ name }) => name === cloud)
  if (!found) throw new Error(`The simulator has no cloud named ${cloud}`)
  return found
}

export function cloudsYaml(url: string): string {
  const common = { region_name: REGION, identity_api_version: 3 }
  const auth_url = `${url}/identity/v3`
  const domains = { user_domain_name: 'Default', project_domain_name: 'Default' }
  const byPassword = ACCOUNTS.map(({ name }): [string, object] => [
    name,
    { ...common, auth: { auth_url, username: name, password: PASSWORD, project_name: name, ...domains } },
  ])
  const byCredential = {
    ...common,
    auth_type: 'v3applicationcredential',
    auth: { auth_url, application_credential_id: APPLICATION_CREDENTIAL.id, application_credential_secret: PASSWORD },
  }
  const clouds = { ...Object.fromEntries(byPassword), 'demo-appcred': byCredential }
  return `# An OpenStack simulator, not a real cloud.\n${dump({ clouds })}`
}
