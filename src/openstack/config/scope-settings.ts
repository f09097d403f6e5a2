import { type CloudOptions, firstGiven, isTrue, optionError, required } from './options.ts'
import type { Named, Scope } from './schema.ts'

const PROJECT_OPTIONS = ['project_id', 'tenant_id', 'project_name', 'tenant_name']
const REMOTE_OPTIONS = ['service_provider', 'remote_project_id', 'remote_project_name']

function domainOf(options: CloudOptions, ...prefixes: readonly string[]): Named {
  for (const prefix of prefixes) {
    const [id, name] = [options.get(`${prefix}_id`), options.get(`${prefix}_name`)]
    if (id ?? name) return id ? { id } : { name }
  }
  return { id: options.get('default_domain') ?? 'default' }
}

export function readUser(options: CloudOptions): Named {
  const id = options.get('user_id')
  if (id) return { id }
  const name = options.get('user_name') ?? required(options, 'username')
  return { name, domain: domainOf(options, 'user_domain', 'domain', 'default_domain', 'project_domain') }
}

export function readProject(options: CloudOptions): Named | undefined {
  const id = options.get('project_id') ?? options.get('tenant_id')
  if (id) return { id }
  const name = options.get('project_name') ?? options.get('tenant_name')
  if (!name) return undefined
  return { name, domain: domainOf(options, 'project_domain', 'domain', 'default_domain', 'user_domain') }
}

/** Beside a project, `domain_id` and `domain_name` are the domain of the user and the project, and no scope. */
export function readScope(options: CloudOptions): Scope {
  const target = firstGiven(options, ...PROJECT_OPTIONS, 'domain_id', 'domain_name')
  const [first, second] = [target, firstGiven(options, 'trust_id'), firstGiven(options, 'system_scope')].filter(
    (name) => name !== undefined,
  )
  if (first === undefined) return {}
  if (second !== undefined) {
    const hint = 'A login has one scope: a project, a domain, a trust or the system. Remove one of the two.'
    throw optionError(options, first, `cannot be used together with ${options.spell(second)}`, hint)
  }
  if (first === 'trust_id') return { trustId: required(options, first) }
  if (first.startsWith('domain')) return { domain: domainOf(options, 'domain') }
  if (first !== 'system_scope') return { project: readProject(options) }
  if (required(options, first).toLowerCase() !== 'all') throw optionError(options, first, 'must be "all"')
  return { system: true }
}

/** An application credential and an OAuth 2 client belong to one project, and Keystone refuses a scope beside them. */
export function refuseScope(options: CloudOptions): void {
  const name = firstGiven(options, 'trust_id', 'system_scope')
  if (name) throw optionError(options, name, 'cannot be used with a credential that has its own project')
}

export function refuseUnsupportedScopes(options: CloudOptions): void {
  if (isTrue(options.get('unscoped')))
    throw optionError(options, 'unscoped', 'gives a token that cannot create anything')
  const remote = firstGiven(options, ...REMOTE_OPTIONS)
  if (remote === undefined) return
  const hint = 'Use credentials of the cloud in which the stack is to be built.'
  throw optionError(options, remote, 'asks for Keystone-to-Keystone federation, which is not supported', hint)
}
