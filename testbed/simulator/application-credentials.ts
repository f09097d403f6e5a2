import { randomBytes } from 'node:crypto'
import { z } from 'zod'
import type { ApplicationCredential } from './accounts.ts'
import { type ApiCall, NO_CONTENT, ok, parse, refuse, type Reply, requireAdmin, type Routes } from './service.ts'

const createShape = z.object({
  application_credential: z.object({
    name: z.string().min(1).max(255),
    secret: z.string().nullish(),
    description: z.string().nullish(),
    unrestricted: z.boolean().default(false),
    roles: z.array(z.object({ id: z.string().optional(), name: z.string().optional() })).default([]),
  }),
})

export function roleRow(name: string): { readonly id: string; readonly name: string } {
  return { id: `role-${name}`, name }
}

function show({ id, name, description = '', owner, unrestricted }: ApplicationCredential): object {
  const { userId: user_id, projectId: project_id, roles } = owner
  return { id, name, description, user_id, project_id, roles: roles.map(roleRow), unrestricted, expires_at: null }
}

function credentialsOf(call: ApiCall, userId: string, verb: string): ApplicationCredential[] {
  if (userId !== call.who.userId) requireAdmin(call, `identity:${verb}_application_credential`)
  return [...call.simulation.credentials.values()].filter(({ owner }) => owner.userId === userId)
}

function find(call: ApiCall, userId: string, id: string, verb: string): ApplicationCredential {
  const found = credentialsOf(call, userId, verb).find((each) => each.id === id)
  return found ?? refuse(404, `Could not find Application Credential: ${id}.`)
}

function requireUnrestricted({ token }: ApiCall): void {
  if (token.credential?.unrestricted === false)
    refuse(403, "Using method 'application_credential' is not allowed for managing additional application credentials.")
}

function create(call: ApiCall, userId: string): Reply {
  const { who, simulation } = call
  const { name, unrestricted, ...given } = parse(createShape, call.body).application_credential
  requireUnrestricted(call)
  if (userId !== who.userId) refuse(403, 'Cannot create an application credential for another user.')
  if (credentialsOf(call, userId, 'create').some((each) => each.name === name))
    refuse(409, 'Conflict occurred attempting to store application_credential - Duplicate entry.')
  const asked = given.roles.map(
    (role) =>
      who.roles.find((own) => role.name === own || role.id === roleRow(own).id) ??
      refuse(400, `Invalid application credential: the user lacks the role ${role.name ?? role.id}.`),
  )
  const roles = asked.length > 0 ? asked : who.roles
  const secret = given.secret ?? randomBytes(64).toString('base64url')
  const credential = {
    id: randomBytes(16).toString('hex'),
    name,
    secret,
    description: given.description ?? undefined,
    owner: { ...who, roles, admin: roles.includes('admin') },
    unrestricted,
  }
  simulation.credentials.set(credential.id, credential)
  return { status: 201, body: { application_credential: { ...show(credential), secret } } }
}

export const applicationCredentials: Routes = {
  'POST users/:/application_credentials': create,
  'GET users/:/application_credentials'(call, userId) {
    const wanted = call.url.searchParams.get('name')
    const found = credentialsOf(call, userId, 'list').filter(({ name }) => name === (wanted ?? name))
    return ok({ application_credentials: found.map(show) })
  },
  'GET users/:/application_credentials/:': (call, userId, id) =>
    ok({ application_credential: show(find(call, userId, id, 'get')) }),
  'DELETE users/:/application_credentials/:'(call, userId, id) {
    requireUnrestricted(call)
    call.simulation.credentials.delete(find(call, userId, id, 'delete').id)
    return NO_CONTENT
  },
}
