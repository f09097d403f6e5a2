import { createHash } from 'node:crypto'
import { dump } from 'js-yaml'

export const PASSWORD = 'simulator-password'
export const REGION = 'RegionOne'

/** A user, and the one project in which that user has roles. */
export interface Account {
  readonly name: string
  readonly userId: string
  readonly projectId: string
  readonly projectName: string
  /** With those that they imply. */
  readonly roles: readonly string[]
  readonly admin: boolean
}

/** Each implies those after it. */
const ROLES = ['admin', 'member', 'reader']

function stableId(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

function account(name: string, role = 'member', projectName = name): Account {
  const ids = { userId: stableId(`user ${name}`), projectId: stableId(`project ${projectName}`) }
  return { name, ...ids, projectName, roles: ROLES.slice(ROLES.indexOf(role)), admin: role === 'admin' }
}

export const DEMO = account('demo')
export const ADMIN = account('admin', 'admin')
export const TIGHT = account('tight')
/** One user for each project, with the project's name. */
export const ACCOUNTS: readonly Account[] = [DEMO, account('other'), TIGHT, ADMIN]
/** More users of the project `demo`, by their role. */
const COLLEAGUES = ROLES.map((role) => account(`demo-${role}`, role, 'demo'))
export const USERS: readonly Account[] = [...ACCOUNTS, ...COLLEAGUES]

export interface ApplicationCredential {
  readonly id: string
  readonly name: string
  readonly secret: string
  readonly description?: string
  /** With the roles that the credential has. */
  readonly owner: Account
  /** A restricted credential's token can neither create nor delete an application credential. */
  readonly unrestricted: boolean
}

export const APPLICATION_CREDENTIAL: ApplicationCredential = {
  id: stableId('credential'),
  name: 'simulator',
  secret: PASSWORD,
  owner: DEMO,
  unrestricted: false,
}

export function accountNamed(cloud: string): Account {
  const found = cloud === 'demo-appcred' ? APPLICATION_CREDENTIAL.owner : USERS.find(({ name }) => name === cloud)
  if (!found) throw new Error(`The simulator has no cloud named ${cloud}`)
  return found
}

export function cloudsYaml(url: string): string {
  const common = { region_name: REGION, identity_api_version: 3 }
  const auth_url = `${url}/identity/v3`
  const domains = { user_domain_name: 'Default', project_domain_name: 'Default' }
  const byPassword = USERS.map(({ name, projectName }): [string, object] => [
    name,
    { ...common, auth: { auth_url, username: name, password: PASSWORD, project_name: projectName, ...domains } },
  ])
  const byCredential = {
    ...common,
    auth_type: 'v3applicationcredential',
    auth: { auth_url, application_credential_id: APPLICATION_CREDENTIAL.id, application_credential_secret: PASSWORD },
  }
  const clouds = { ...Object.fromEntries(byPassword), 'demo-appcred': byCredential }
  return `# An OpenStack simulator, not a real cloud.\n${dump({ clouds })}`
}
