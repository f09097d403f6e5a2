import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { type Json, logIn, serveProjects, type Token } from '../../../testbed/heat-api/project-api.ts'
import { unique } from '../catalogue/row.ts'
import { emptyProject } from '../empty-project.ts'
import { comparable } from './cli/comparable.ts'
import { HEAT_SESSIONS } from './cli/heat-sessions.ts'
import { administer, CONTAINER, OPENSTACK_SESSIONS, ownedOutputs, type Session } from './cli/openstack-sessions.ts'
import { type Answer, Terminal } from './cli/terminal.ts'

/** The same user's terminals, pointed at the lab's Heat and at heatstack-api. */
type Terminals = readonly [heat: Terminal, ours: Terminal]

const TEMPLATES = join(import.meta.dirname, 'cli/templates')
const name = unique('cli')

let variables: Record<string, string>
let apiUrl: string
let terminals: Terminals
/** The commands that succeeded against heatstack-api. */
const succeeded: string[] = []

function newToken(): Promise<Token> {
  const { OS_AUTH_URL: auth_url, OS_USER_ID: user_id, OS_PASSWORD: password, OS_PROJECT_ID: project_id } = variables
  return logIn({ auth_url, user_id, password, project_id })
}

function openTerminals({ token, projectId, catalog }: Token): Terminals {
  const open = (url: string) => new Terminal({ url, token, variables: { ...variables, OS_USERNAME: name } })
  return [open(catalog.get('orchestration')!), open(`${apiUrl}/v1/${projectId}`)]
}

async function swift({ token, catalog }: Token, method: string, path: string, body?: string): Promise<Json> {
  const url = `${catalog.get('object-store')}${path}?format=json`
  const response = await fetch(url, { method, body, headers: { 'x-auth-token': token } })
  if (!response.ok) throw new Error(`${method} ${url} gave ${response.status}`)
  return method === 'GET' ? response.json() : response.text()
}

async function emptySwift(token: Token) {
  for (const { name: container } of await swift(token, 'GET', '')) {
    for (const object of await swift(token, 'GET', `/${container}`))
      await swift(token, 'DELETE', `/${container}/${object.name}`)
    await swift(token, 'DELETE', `/${container}`)
  }
}

/** A session that fails may leave some. */
async function deleteStacks(terminal: Terminal) {
  for (const { ID: id } of await terminal.look('openstack stack list -f json'))
    await terminal.look(`openstack stack delete ${id} --yes --wait`)
}

beforeAll(async () => {
  const project = await emptyProject(name)
  variables = project.variables
  const token = await newToken()
  await swift(token, 'PUT', `/${CONTAINER}`)
  for (const file of readdirSync(TEMPLATES))
    await swift(token, 'PUT', `/${CONTAINER}/${file}`, readFileSync(join(TEMPLATES, file), 'utf8'))
  const installation = await serveProjects([token])
  apiUrl = installation.api.url
  terminals = openTerminals(token)
  return async () => {
    await Promise.all([...terminals.map(deleteStacks), emptySwift(token)]).finally(async () => {
      for (const terminal of terminals) terminal.close()
      await installation.stop()
      await project.remove()
    })
  }
})

async function expectSameAnswers(session: Session, both = terminals) {
  const results = await Promise.allSettled(both.map(session))
  const [heats = [], ours = []] = both.map(({ answers }): Answer[] => answers.splice(0))
  for (const result of results) if (result.status === 'rejected') throw result.reason
  succeeded.push(...ours.filter(({ code }) => code === 0).map(({ command }) => command))
  expect(ours).toHaveLength(heats.length)
  for (const [index, answer] of ours.entries())
    expect.soft(comparable(answer), answer.command).toEqual(comparable(heats[index]!))
}

test.for(Object.entries(OPENSTACK_SESSIONS))('openstack prints what it does for Heat: %s', ([, session]) =>
  expectSameAnswers(session),
)

test.for(Object.entries(HEAT_SESSIONS))('heat prints what it does for Heat: %s', ([, session]) =>
  expectSameAnswers(session),
)

test('a stack that Heat abandons is adopted, and can be given back', async () => {
  const [heat, ours] = terminals
  await heat.look('openstack stack create moved -t owned.yaml --parameter text=one --wait')
  const outputs = await ownedOutputs(heat, 'moved')
  for (const [from, to] of [
    [heat, ours],
    [ours, heat],
  ] as const) {
    await from.look('openstack stack abandon moved --output-file moved.json')
    await from.until('openstack stack show moved', /not found/)
    copyFileSync(join(from.folder.path, 'moved.json'), join(to.folder.path, 'moved.json'))
    await to.look('openstack stack adopt moved --adopt-file moved.json --wait')
    expect(await ownedOutputs(to, 'moved')).toEqual(outputs)
  }
  await heat.look('openstack stack delete moved --yes --wait')
})

// Heat does the same for a flat stack. With a nested one it may report the cancelled update's failure first.
test('`stack cancel --wait` ends with the rollback', async () => {
  const [, ours] = terminals
  await ours.look('openstack stack create undone -t plain.yaml --wait')
  await ours.look('openstack stack update undone --existing --parameter text=two --parameter seconds=15')
  await ours.until('openstack stack resource list undone --nested-depth 1 -f value', /inner .*CREATE_IN_PROGRESS/)
  expect(await ours.look('openstack stack cancel undone --wait -f value -c "Stack Status"')).toMatch(
    /\nROLLBACK_COMPLETE\n$/,
  )
  await ours.look('openstack stack delete undone --yes --wait')
})

test('an administrator lists the services', async () => {
  const keystone = api((await testCloud('admin')).cloud, 'identity')
  const [role] = await keystone.list(['roles'], 'roles', { query: { name: 'admin' } })
  const { OS_PROJECT_ID: project = '', OS_USER_ID: user = '' } = variables
  const grant = ['projects', project, 'users', user, 'roles', String(role!.id)]
  await keystone.put(grant, {})
  const both = openTerminals(await newToken())
  await expectSameAnswers(administer, both).finally(() => both.forEach((terminal) => terminal.close()))
})

test('every verb that the installed clients have has run', async () => {
  const verbs = await terminals[1].verbs
  const ran = succeeded.map((command) => verbs.find((verb) => `${command} `.startsWith(`${verb} `)))
  expect([...new Set(ran)].toSorted()).toEqual(verbs.toSorted())
})
