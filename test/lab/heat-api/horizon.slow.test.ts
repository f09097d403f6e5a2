import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Browser, Locator, Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { api } from '../../../testbed/cloud/cloud.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'
import { startChromium } from '../../../testbed/horizon/chromium.ts'
import { Dashboard } from '../../../testbed/horizon/dashboard.ts'
import { type Horizon, startHorizon } from '../../../testbed/horizon/horizon.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { NETWORK_TEMPLATE, networksOf } from './network-stack.ts'
import { type ServedProject, servedProject } from './served-project.ts'

const MINUTE = 60_000

const GROUP_TEMPLATE = `heat_template_version: 2018-08-31
parameters:
  secret: {type: string, hidden: true}
  size: {type: number, default: 1, constraints: [{allowed_values: [1, 2]}]}
resources:
  members:
    type: OS::Heat::ResourceGroup
    properties: {count: {get_param: size}, resource_def: {type: OS::Heat::RandomString}}
`

const folder = temporaryFolder('horizon')
let project: ServedProject
let horizon: Horizon
let browser: Browser
let dashboard: Dashboard
let page: Page

const textOf = async (locator: Locator): Promise<string> => (await locator.innerText()).replaceAll(/\s+/g, ' ')
const networkNames = async (): Promise<unknown[]> => (await networksOf(project)).map(({ name }) => name)

beforeAll(async () => {
  browser = await startChromium()
  project = await servedProject('horizon')
  horizon = await startHorizon(project.variables.OS_AUTH_URL, project.apiUrl)
  page = await browser.newPage({ viewport: { width: 1400, height: 1000 } })
  dashboard = new Dashboard(page, horizon.url, { user: project.name, password: project.name })
  await dashboard.logIn()
}, 20 * MINUTE)

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail')
    console.error(await textOf(page.locator('body')), horizon.server.logs().slice(-3000))
})

afterAll(async () => {
  await browser?.close()
  await horizon?.server.kill()
  folder.remove()
  await project?.remove()
})

// The tests run in order, and the later ones use the stacks of the first three.

test('launches a stack from a file, with a form made of its parameters', async () => {
  const file = join(folder.path, 'network.yaml')
  await writeFile(file, NETWORK_TEMPLATE)
  await dashboard.startLaunch({ file })
  expect(await textOf(dashboard.dialog)).toContain('Network name')
  expect(await dashboard.parameter('length').inputValue()).toBe('12')
  expect(await dashboard.parameter('extra').inputValue()).toBe('{"tier": "web"}')
  await dashboard.parameter('network_name').fill('first')
  await dashboard.screenshot('launch')
  await dashboard.submitStack('From_file')
  await dashboard.untilStatus('From_file', 'Create Complete')
  expect(await project.stackNames()).toEqual(['From_file'])
  expect(await networkNames()).toEqual(['first'])
})

test('launches a stack from text, and shows its nested stack and no hidden value', async () => {
  await dashboard.startLaunch({ text: GROUP_TEMPLATE })
  expect(await dashboard.parameter('secret').getAttribute('type')).toBe('password')
  await dashboard.parameter('secret').fill('not-to-be-shown')
  await dashboard.parameter('size').selectOption('2')
  await dashboard.submitStack('From_text')
  await dashboard.untilStatus('From_text', 'Create Complete')
  await dashboard.openStack('From_text')
  expect(await textOf(await dashboard.tab('Overview'))).toContain('secret ******')
  const resources = await dashboard.tab('Resources')
  await dashboard.navigate(resources.getByRole('link', { name: /^[-\da-f]{36}$/ }))
  expect(await textOf(page.locator('.page-header'))).toContain('From_text-members-')
  await dashboard.tab('Resources')
  expect((await dashboard.rows('resources')).filter((row) => /RandomString.*Create Complete/.test(row))).toHaveLength(2)
})

test('launches a stack from a URL, and shows why it failed', async () => {
  const resources = { broken: { type: 'OS::Heat::TestResource', properties: { fail: true } } }
  const template = JSON.stringify({ heat_template_version: '2018-08-31', resources })
  const origin = await webServer((_, response) => void response.end(template), onTestFinished)
  await dashboard.startLaunch({ url: `${origin}/broken.yaml` })
  await dashboard.submitStack('From_url')
  await dashboard.untilStatus('From_url', 'Create Failed')
  await dashboard.openStack('From_url')
  expect(await textOf(await dashboard.tab('Overview'))).toMatch(/Create_Failed: .*resources\.broken/i)
})

test('shows in the form what is wrong with a template', async () => {
  await dashboard.startLaunch({ text: NETWORK_TEMPLATE.replace('enable_dhcp', 'enable_dchp') })
  expect(await textOf(dashboard.dialog.locator('.alert-danger'))).toContain('enable_dchp')
})

test('previews a stack', async () => {
  // Horizon's form for a preview asks for no parameters.
  await dashboard.startLaunch({ text: NETWORK_TEMPLATE.replace('label:', 'default: new, label:') }, 'Preview Stack')
  await dashboard.dialog.locator('#id_stack_name').fill('Previewed')
  await dashboard.dialog.locator('[type=submit]').click()
  await page.getByText('Stack Preview').first().waitFor()
  expect(await textOf(dashboard.dialog)).toMatch(/Previewed.*OS::Neutron::Subnet/)
  await dashboard.screenshot('preview')
  expect(await project.stackNames()).not.toContain('Previewed')
})

test('shows the topology, outputs, resources, events and template', async () => {
  const [network] = await networksOf(project)
  const id = String(network!.id)
  await dashboard.openStack('From_file')
  const topology = await dashboard.tab('Topology')
  await topology.locator('g.node').nth(2).waitFor()
  expect(await topology.locator('g.node').count()).toBe(3)
  expect(await topology.locator('line.link').count()).toBe(1)
  expect(await textOf(topology.locator('#stack_box'))).toMatch(/From_file Create Complete/)
  await dashboard.screenshot('topology')

  expect(await textOf(await dashboard.tab('Overview'))).toContain(`network_id The id of the network ${id}`)
  await dashboard.screenshot('overview')
  expect(await textOf(await dashboard.tab('Template'))).toContain('type: OS::Neutron::Subnet')

  await dashboard.tab('Events')
  const events = await dashboard.rows('events')
  expect(events).toHaveLength(8)
  expect(events[0]).toMatch(/^From_file .*Create Complete Stack CREATE completed successfully/)
  expect(events.at(-1)).toMatch(/^From_file .*Create In Progress Stack CREATE started/)
  await dashboard.screenshot('events')

  const resources = await dashboard.tab('Resources')
  const rows = await dashboard.rows('resources')
  expect(rows.filter((row) => row.includes('Create Complete'))).toHaveLength(3)
  expect(rows).toContainEqual(expect.stringContaining(`network ${id} OS::Neutron::Net`))
  await dashboard.screenshot('resources')
  await resources.getByRole('link', { name: 'network', exact: true }).click()
  expect(await textOf(page.locator('#resource_details__resource_overview'))).toContain(`Resource ID ${id}`)
})

test("changes a stack's template and parameters", async () => {
  const [before] = await networksOf(project)
  await dashboard.startChange('From_file', { text: NETWORK_TEMPLATE.replace('one subnet', 'a new name') })
  await dashboard.parameter('network_name').fill('second')
  await dashboard.submitStack()
  await dashboard.untilStatus('From_file', 'Update Complete')
  expect(await networksOf(project)).toEqual([{ id: before!.id, name: 'second' }])
  await dashboard.openStack('From_file')
  expect(await textOf(await dashboard.tab('Overview'))).toContain('A network with a new name')
})

test('checks, suspends and resumes a stack', async () => {
  await dashboard.open('stacks')
  for (const action of ['Check', 'Suspend', 'Resume']) {
    await dashboard.act('From_file', `${action} Stack`)
    await dashboard.untilStatus('From_file', `${action} Complete`)
  }
})

test('finds a deleted network by a check, and makes it again at the next change', async () => {
  const [network] = await networksOf(project)
  await api(project.cloud, 'network').delete(['networks', String(network!.id)])
  await dashboard.act('From_file', 'Check Stack')
  await dashboard.untilStatus('From_file', 'Check Failed')
  await dashboard.screenshot('stacks')
  await dashboard.startChange('From_file', { text: NETWORK_TEMPLATE })
  await dashboard.parameter('network_name').fill('third')
  await dashboard.submitStack()
  await dashboard.untilStatus('From_file', 'Update Complete')
  expect(await networkNames()).toEqual(['third'])
})

test('deletes stacks', async () => {
  for (const name of ['From_file', 'From_text', 'From_url']) await dashboard.deleteStack(name)
  expect(await networkNames()).toEqual([])
  await expect.poll(() => project.stackNames(), { timeout: MINUTE }).toEqual([])
})

test('lists, filters and shows the resource types', async () => {
  await dashboard.open('resource_types')
  expect(await dashboard.rows('resource_types')).toEqual(
    expect.arrayContaining(['OS::Heat::Value', 'OS::Nova::Server']),
  )
  await page.locator('.table_search input[type=text]').fill('Nova::Server')
  await dashboard.navigate(page.getByRole('button', { name: 'Filter' }))
  expect(await dashboard.rows('resource_types')).toEqual(['OS::Nova::Server', 'OS::Nova::ServerGroup'])
  await dashboard.navigate(page.getByRole('link', { name: 'OS::Nova::Server', exact: true }))
  expect(await textOf(page.locator('#content_body'))).toMatch(/Attributes.*addresses:.*Properties.*flavor:/)
  await dashboard.screenshot('resource-type')
})

test('lists the template versions and their functions', async () => {
  await dashboard.open('template_versions')
  expect(await dashboard.rows('template_versions')).toContainEqual(expect.stringMatching(/2012-12-12.*CFN/))
  await dashboard.screenshot('template-versions')
  await dashboard.navigate(page.getByRole('link', { name: 'heat_template_version.2021-04-16' }))
  expect(await dashboard.rows('template_functions')).toContainEqual(expect.stringMatching(/^get_attr \w+/))
})
