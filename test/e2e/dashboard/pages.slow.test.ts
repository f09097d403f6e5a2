import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { load } from 'js-yaml'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, type TestContext, vi } from 'vitest'
import { api, testCloud } from '../../../testbed/cloud/cloud.ts'
import { type RunningDashboard, startDashboard } from '../../../testbed/dashboard/dashboard.ts'
import { startChromium } from '../../../testbed/horizon/chromium.ts'
import { freePort, temporaryFolder } from '../../../testbed/process/process.ts'
import { builtPlugin } from '../../unit/cli/built.ts'
import { CLOUD, configMap, credentials, echo, endToEnd, heatStack, hot, PATIENCE, type Site } from '../harness.ts'
import { expectAccessible, openTab } from './browser.ts'

const test = endToEnd({ sites: 9 })

const MARKUP = '<img src=x onerror=alert(1)>'
const PASSWORD = 'correct-horse-battery'

let browser: Browser
let shared: Promise<RunningDashboard> | undefined

beforeAll(async () => void (browser = await startChromium()), 300_000)
afterAll(() => Promise.all([browser.close(), shared?.then(({ daemon }) => daemon.kill())]))

async function open(onTestFinished: TestContext['onTestFinished'], site: Site, path: string) {
  const { url } = await (shared ??= startDashboard(await builtPlugin(), site.kubeconfig))
  const tab = await openTab(browser, url + path)
  const answers: Promise<string>[] = []
  tab.page.on('requestfinished', (request) => {
    if (request.method() === 'POST')
      answers.push(
        request
          .response()
          .then((response) => response!.text())
          .catch(() => ''),
      )
  })
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(await tab.page.locator('body').innerText())
    const sent = (await Promise.all(answers)).join()
    await tab.page.close()
    expect(tab.faults).toEqual([])
    expect(sent).not.toContain(PASSWORD)
  })
  return tab
}

/** A web server whose every path gives the text. */
async function serve(onTestFinished: TestContext['onTestFinished'], text: string) {
  const port = await freePort()
  const web = createServer((_, response) => response.end(text)).listen(port, '127.0.0.1')
  onTestFinished(() => void web.close())
  return `http://127.0.0.1:${port}`
}

const FAILING = `heat_template_version: 2021-04-16
description: "${MARKUP}"
parameters:
  flavor: {type: string}
  password: {type: string, hidden: true}
resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.0.0.0/24}
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 1
      resource_def:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: {get_param: flavor}
          networks: [{subnet: {get_resource: subnet}}]
          metadata: {password: {get_param: password}, note: "${MARKUP}"}
  "${MARKUP}":
    type: OS::Heat::None
    depends_on: web
outputs:
  password: {value: {get_param: password}}
`

test.concurrent('a person finds a failure, corrects it, sees drift, and deletes the stack', async ({
  site,
  onTestFinished,
}) => {
  const { page, see, press, pressInMenu, acceptLoss, follow, untilState } = await open(
    onTestFinished,
    site,
    `?namespace=${site.name}`,
  )
  const environments = [{ path: 'env.yaml', inline: `parameters: {password: ${PASSWORD}}` }]
  const template = { path: 'shop.yaml', inline: FAILING }
  await site.apply(credentials(), heatStack('another', { template: { inline: echo() }, parameters: { value: 'a' } }))
  const stack = heatStack('shop', { cloud: CLOUD, template, environments, parameters: { flavor: 'impossible' } })
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(stack) })
  await page.getByRole('row', { name: /shop.*Failed.*No valid host/ }).waitFor()
  await expectAccessible(page)
  const expectRows = (...names: string[]) =>
    vi.waitFor(async () => expect(await page.locator('.row-link').allTextContents()).toEqual(names), PATIENCE)
  await expectRows('shop', 'another')
  await page.getByLabel('Order').selectOption('By name')
  await expectRows('another', 'shop')
  await press('Ready 1')
  await expectRows('another')
  await press('Failed 1')
  await expectRows('shop')

  await page.getByRole('link', { name: 'shop' }).press('Enter')
  await page.locator('blockquote', { hasText: 'No valid host was found' }).waitFor()
  expect(await page.locator('.excerpt .failing').textContent()).toContain('resource_def')
  await page.getByRole('link', { name: `${MARKUP} Heat::None, Not started` }).waitFor()
  expect(await page.locator('main img').count()).toBe(0)
  expect(await page.locator('.edge').count()).toBe(3)
  await expectAccessible(page)
  await press('Members of web: 1')
  await page.getByRole('link', { name: /^web\/0 Nova/ }).waitFor({ state: 'detached' })
  await press('Unfold all')
  await page.getByRole('link', { name: 'web/0 Nova::Server, Create failed' }).press('Enter')
  await see("password: '******'")
  await page.emulateMedia({ colorScheme: 'dark' })
  await page.setViewportSize({ width: 400, height: 800 })
  await expectAccessible(page)
  await page.setViewportSize({ width: 1360, height: 860 })
  await page.getByRole('button', { name: 'Fit' }).press('Escape')

  await follow(/^shop.yaml:\d+$/)
  await page.locator('.cm-lintRange-error').first().waitFor()
  await follow(/^env.yaml/)
  await see('Its hidden values are left out.')
  await follow('Overview')
  await follow('Edit and update')
  await page.getByLabel('flavor', { exact: true }).fill('m1.tiny')
  await press('Show the plan')
  await see('Changed input: parameter flavor')
  await press('Update the stack')
  await untilState('Ready')

  await follow(/^Outputs/)
  await see('******')
  await follow('Timeline')
  await page
    .getByRole('img', { name: /critical path/ })
    .first()
    .waitFor()
  await follow('Events')
  await see('No valid host')
  await follow('Parameters')
  await see('m1.tiny')

  const { status } = await site.until('shop', 'Succeeded')
  const server = status.resources.find(({ path }: any) => path === 'web/0').physicalId
  await api((await testCloud()).cloud, 'compute').post(['servers', server, 'metadata'], {
    metadata: { note: 'by hand' },
  })
  await press('Check for drift')
  await follow('Drift 1')
  await see(/cloud:.*by hand/)
  await follow(site.name)
  await page.getByRole('row', { name: /shop.*1 drifted/ }).waitFor()
  await page.getByLabel('Order').selectOption('Last changed first')
  await expectRows('shop', 'another')
  await press('Drifted 1')
  await expectRows('shop')
  await follow('shop')

  await pressInMenu('Delete')
  await page.getByRole('dialog').getByText(server).waitFor()
  expect(await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).isDisabled()).toBe(true)
  await acceptLoss('shop')
  await press('Delete')
  await see('shop has been deleted')
  expect(await site.get('hs', 'shop')).toBeUndefined()
})

test.concurrent('a plan that loses data is shown with its values, and only that plan can be approved', async ({
  site,
  onTestFinished,
}) => {
  const inline = hot({
    parameters: { count: { type: 'number' }, note: { type: 'string' } },
    resources: {
      net: { type: 'OS::Neutron::Net', properties: { name: { get_param: 'note' } } },
      disks: {
        type: 'OS::Heat::ResourceGroup',
        properties: {
          count: { get_param: 'count' },
          resource_def: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
        },
      },
    },
  })
  await site.apply(
    credentials(),
    heatStack('data', { cloud: CLOUD, template: { inline }, parameters: { count: 2, note: 'before' } }),
  )
  const idOf = ({ status }: any, wanted: string) =>
    status.resources.find(({ path }: any) => path === wanted)?.physicalId
  const built = await site.until('data', 'Succeeded')
  await site.patch('data', { spec: { parameters: { count: 0, note: 'after' } } })
  const { page, see, press, pressInMenu, acceptLoss, untilState } = await open(
    onTestFinished,
    site,
    `stacks/${site.name}/data`,
  )
  await see('+ after')
  await press('Fold all')
  await see('Data loss inside')
  await press('Approve…')
  await acceptLoss('data')
  await expectAccessible(page)

  await site.patch('data', { spec: { parameters: { count: 1 } } })
  await page.locator('.side').getByText('stored on 1 object is').waitFor()
  await page.getByRole('dialog').getByText('stored on 2 objects').waitFor()
  await press('Approve this plan')
  await see(/The plan that awaits approval is \S+, not/)
  await press('Go back')
  await press('Approve…')
  await acceptLoss('data')
  await press('Approve this plan')
  await untilState('Ready')
  const after = await site.until('data', 'Succeeded')
  expect([idOf(after, 'disks/0'), idOf(after, 'disks/1')]).toEqual([idOf(built, 'disks/0'), undefined])

  await press('Unfold all')
  await page.getByRole('link', { name: /^disks\/0 Cinder/ }).click()
  await press('Mark unhealthy')
  await acceptLoss('data')
  await press('Mark unhealthy')
  await see('A plan awaits approval.')
  await press('Mark healthy')
  await untilState('Ready')
  expect(idOf(await site.until('data', 'Succeeded'), 'disks/0')).toBe(idOf(built, 'disks/0'))

  await pressInMenu('Roll back')
  await see('deleting what was made since its last good revision?')
  await see('deletes or replaces loses its data')
  await acceptLoss('data')
  await press('Roll back')
  await untilState('Rolled back')
  await site.patch('data', { spec: { deletionPolicy: 'Abandon' } })
  await site.kubectl(['delete', 'hs', 'data'])
  await untilState('Abandoned')
  await press('Delete')
  await acceptLoss('data')
  await press('Delete')
  await see('data has been deleted')
  expect(await site.state()).toEqual([])
})

const WITH_FORM = `heat_template_version: 2021-04-16
parameter_groups:
  - {label: Sizing, parameters: [size, tier]}
parameters:
  size: {type: number, label: Disk size, constraints: [{range: {min: 1, max: 9}}]}
  tier: {type: string, default: small, constraints: [{allowed_values: [small, large]}]}
  password: {type: string, hidden: true}
  owner: {type: string}
resources:
  part: {type: lib/part.yaml}
  net: {type: OS::Neutron::Net}
outputs:
  all: {value: [{get_param: size}, {get_param: tier}, {get_param: owner}, {get_attr: [part, text]}, {get_param: password}]}
`

test.concurrent('a stack is created from a folder and a URL, with a form and a plan, and is then steered', async ({
  site,
  onTestFinished,
}) => {
  const folder = temporaryFolder('upload')
  onTestFinished(folder.remove)
  const files = {
    'main.yaml': Buffer.from(`\ufeff${WITH_FORM.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'lib/part.yaml': hot({ outputs: { text: { value: { get_file: '../note.txt' } } } }),
    'note.txt': 'héllo',
    'unused.txt': 'not sent',
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder.path, path)), { recursive: true })
    writeFileSync(join(folder.path, path), content)
  }
  const environment = 'parameters: {owner: me}\nresource_registry: {resources: {net: {hooks: pre-create}}}\n'
  const web = await serve(onTestFinished, environment)
  await site.apply(credentials())

  const { page, see, press, pressInMenu, acceptLoss, follow, retype, untilState } = await open(
    onTestFinished,
    site,
    'create',
  )
  await retype(
    'The text of template.yaml',
    'heat_template_version: 2021-04-16\nresources:\n  a: {type: OS::Nova::Sever}\n',
  )
  await see(/Did you mean "OS::Nova::Server"/)
  expect(await page.locator('.cm-line:has(.cm-lintRange-error)').textContent()).toContain('Sever')

  await page.getByLabel('Template from a folder').setInputFiles(folder.path)
  await press('Environment from a URL')
  await page.getByRole('textbox', { name: 'URL' }).fill(`${web}/env.yaml`)
  await press('Load')
  await page.getByPlaceholder(/^me \(the value in http/).waitFor()
  await page.getByRole('group', { name: 'Sizing' }).getByLabel('Disk size').fill('12')
  await page.locator('[aria-invalid=true]').waitFor()
  await expectAccessible(page)
  await page.getByLabel('Disk size').fill('3')
  await page.getByLabel('tier').selectOption('large')
  await page.getByLabel('password', { exact: true }).fill(PASSWORD)
  await page.getByLabel('Name', { exact: true }).fill('made')
  await page.getByLabel('Namespace').fill(site.name)
  await page.getByLabel('Secret with credentials').fill('openstack')
  await page.getByLabel('Cloud in its').fill('demo')
  await page.getByLabel('Region').fill('RegionOne')
  await page.getByLabel('Time-out').fill('5')
  await page.getByLabel('Roll back on failure').check()
  await press('Show the plan')
  await see(/^Plan: \d to create/)
  expect(await site.get('hs', 'made')).toBeUndefined()
  await press('Create the stack')
  await untilState('Awaiting hook')
  await press('Cancel the operation')
  await untilState('Cancelled')
  await press('Retry')
  await press('Clear the hook')
  await untilState('Ready')

  const { spec, status } = await site.until('made', 'Succeeded')
  expect(status.outputs.all).toEqual([3, 'large', 'me', 'héllo', '******'])
  expect(spec).toMatchObject({ timeout: '5m', rollbackOnFailure: true, cloud: { ...CLOUD, region: 'RegionOne' } })
  expect(Object.keys(spec.files).toSorted()).toEqual(['lib/part.yaml', 'note.txt'])
  expect(JSON.stringify(spec)).not.toContain(PASSWORD)
  const { name, key } = spec.parametersFrom[0].secretKeyRef
  expect(atob((await site.get('secret', name)).data[key])).toBe(PASSWORD)

  await follow('Update')
  await press('note.txt')
  await retype('The text of note.txt', 'edited')
  await press('…/env.yaml')
  await retype(/The text of http/, 'parameters: {owner: you}')
  await press('Show the plan')
  await press('Update the stack')
  const updated = await site.until('made', 'Succeeded', (stack) => stack.status.outputs.all[2] === 'you')
  expect(updated.status.outputs.all).toEqual([3, 'large', 'you', 'edited', '******'])
  expect([updated.spec.environments.length, updated.spec.parametersFrom]).toEqual([1, spec.parametersFrom])

  await page.getByRole('link', { name: /^net Neutron/ }).click()
  await see('Attributes')
  await press('Mark unhealthy')
  await see('Replace net of made now?')
  await press('Mark unhealthy')
  const netOf = (stack: any) => stack.status.resources.find(({ path }: any) => path === 'net').physicalId
  await site.until('made', 'Succeeded', (stack) => netOf(stack) !== netOf(updated))
  await follow('Snapshots')
  await page.getByLabel('Name of the new snapshot').fill('first')
  await press('Take a snapshot')
  await page.getByText('Complete', { exact: true }).waitFor()
  await pressInMenu('Suspend')
  await see('Suspend made?')
  await press('Suspend')
  await untilState('Suspended')
  await pressInMenu('Resume')
  await site.until('made', 'Succeeded', (stack) => stack.status.stackStatus === 'RESUME_COMPLETE')
  await press('Restore')
  await acceptLoss('made')
  await press('Restore')
  await page.locator('.heading [title=RESTORE_COMPLETE]').waitFor()
  await press('Delete the snapshot')
  await acceptLoss('made')
  await press('Delete the snapshot')
  await see('The stack has no snapshots')
  await site.kubectl(['delete', 'hs', 'made'])
})

const WITH_SCRIPT = hot({
  parameters: {
    password: { type: 'string', hidden: true },
    owner: { type: 'string' },
    suffix: { type: 'string', default: '-old' },
  },
  outputs: { value: { value: [{ get_param: 'owner' }, { get_param: 'suffix' }, { get_file: 'start.ps1' }] } },
})

test.concurrent('single files, typed text and a URL give a stack just what they hold', async ({
  site,
  onTestFinished,
}) => {
  const { page, see, press, follow, retype, pick } = await open(onTestFinished, site, 'create')
  const untilValue = (value: unknown) =>
    site.until('files', 'Succeeded', ({ status }) => isDeepStrictEqual(status.outputs.value, value))
  await page.getByLabel('Name', { exact: true }).fill('files')
  await page.getByLabel('Namespace').fill(site.name)
  await pick('Template from a file', 'disk.img', Buffer.alloc(2 ** 23 + 1))
  await see('disk.img has more than 8 MiB')
  await press('Dismiss')
  await pick('Template from a file', 'my stack #1 (100%).yaml', WITH_SCRIPT)
  await pick('Add the file start.ps1', 'any.ps1', '\ufeffone\r\n')
  await pick('Environment from a file', 'env.yaml', 'parameters: {password: the-first-one, owner: nobody}')
  await press('env.yaml')
  await press('Environment as typed text')
  await retype('The text of environment.yaml', 'parameters: {owner: me}')
  await press('Set to empty: suffix')
  await see('parameters.password: nothing in this template uses')
  await press('Show the plan')
  await press('Create the stack')
  await untilValue(['me', '', '\ufeffone\r\n'])

  await follow('Update')
  await press('start.ps1')
  await page.getByRole('textbox', { name: 'The text of start.ps1' }).press('ControlOrMeta+End')
  await page.keyboard.type('two')
  await press('env.yaml')
  await retype('The text of env.yaml', `parameters: {password: ${PASSWORD}}`)
  await pick('Environment from a file', 'environment.yaml', 'parameters: {owner: you}')
  await press('Unset: suffix')
  const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message()))
  await page.evaluate('setTimeout(() => history.back())')
  expect(await asked).toContain('lose your changes')
  await press('Show the plan')
  await press('Update the stack')
  const { spec } = await untilValue(['you', '-old', '\ufeffone\r\ntwo'])
  const paths = spec.environments.map(({ path }: any) => path)
  expect(paths).toEqual(['env.yaml.hidden', 'env.yaml', 'env.yaml.hidden', 'environment.yaml'])
  const { name, key } = spec.environments[2].secretKeyRef
  expect(atob((await site.get('secret', name)).data[key])).toContain(PASSWORD)
})

test.concurrent('a template from a URL is fetched again, although the stack has a copy', async ({
  site,
  onTestFinished,
}) => {
  const giving = (value: string) => hot({ outputs: { value: { value } } })
  const path = `${await serve(onTestFinished, giving('new'))}/main.yaml`
  const stack = heatStack('web', { template: { path, inline: giving('old') } })
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(stack) })
  const { page, press } = await open(onTestFinished, site, `stacks/${site.name}/web/update`)
  await press('Template from a URL')
  await page.getByRole('textbox', { name: 'URL' }).fill(path)
  await press('Load')
  await press('Show the plan')
  await press('Update the stack')
  await site.untilOutput('web', 'new')
})

test.concurrent('a plan has only its own values, and an update is refused if its plan has changed', async ({
  site,
  onTestFinished,
}) => {
  const template = (...names: string[]) => {
    const properties = { value: { get_param: 'value' } }
    const resources = Object.fromEntries(names.map((name) => [name, { type: 'OS::Heat::TestResource', properties }]))
    const parameters = { value: { type: 'string' } }
    return configMap('texts', { 'main.yaml': hot({ parameters, resources }) })
  }
  const spec = { template: { configMapKeyRef: { name: 'texts', key: 'main.yaml' } }, parameters: { value: 'old' } }
  await site.apply(template('one'))
  await site.kubectl(['create', '-f', '-'], { input: JSON.stringify(heatStack('app', spec)) })
  await site.until('app', 'Succeeded')
  const { page, see, press, follow, untilState } = await open(onTestFinished, site, `stacks/${site.name}/app/update`)
  await page.getByRole('textbox', { name: 'The text of' }).pressSequentially('x')
  await page.keyboard.press('Backspace')
  await page.getByLabel('value', { exact: true }).fill('new')
  await press('Show the plan')
  await see('Plan: 1 to update')
  await site.apply(template('one', 'two'))
  await site.until('app', 'Succeeded', ({ status }) => status.progress === '2/2')
  await site.request('app', 'snapshot', 'first@1')
  await site.until('app', 'Succeeded', ({ status }) => status.stackStatus === 'SNAPSHOT_COMPLETE')
  await press('Update the stack')
  await see('The plan has changed since you read it')
  await see('Plan: 2 to update')
  expect((await site.get('hs', 'app')).spec.parameters).toEqual({ value: 'old' })
  await press('Update the stack')
  await untilState('Ready')
  expect((await site.get('hs', 'app')).spec).toMatchObject({ ...spec, parameters: { value: 'new' } })

  await follow('Files')
  for (const inline of ['wrong: once', 'wrong: twice']) {
    await site.patch('app', { spec: { template: { configMapKeyRef: null, inline } } })
    await page.locator('.cm-content', { hasText: inline }).waitFor()
  }
  await follow('Overview')
  const next = {
    template: { ...spec.template, inline: null },
    parameters: { value: 'next' },
    requireApproval: 'Always',
  }
  await site.patch('app', { spec: next })
  await see('+ next')
  await press('Cancel the operation')
  await untilState('Cancelled')
  await site.request('app', 'restore', 'first@1')
  const { status } = await site.until('app', 'AwaitingApproval')
  await see(`Plan ${status.plan.id}.`)
  await page.getByText('Reading the values').waitFor({ state: 'detached' })
  expect(await page.locator('.changes').textContent()).toMatch(/^(Update\w+OS::Heat::TestResourcevalue\s*){2}$/)
})

test.concurrent('a delete does only what was agreed to, and can be forced', async ({ site, onTestFinished }) => {
  const id = await site.buildNetwork({ deletionPolicy: 'Abandon' })
  const neutron = api((await testCloud()).cloud, 'network')
  const { port }: any = await neutron.post(['ports'], { port: { network_id: id } })
  const { see, press, pressInMenu } = await open(onTestFinished, site, `stacks/${site.name}/net`)
  await pressInMenu('Delete')
  await see('Its resources stay in the cloud')
  await site.patch('net', { spec: { deletionPolicy: 'Delete' } })
  await press('Delete')
  await see('has changed since you were asked')
  await see('destroy its resources in the cloud?')
  expect((await site.get('hs', 'net')).metadata.deletionTimestamp).toBeUndefined()
  await press('Delete')
  await see('Root cause')
  await pressInMenu('Force the delete')
  await see('What cannot be deleted stays in the cloud')
  await press('Delete')
  await see('net has been deleted')
  expect(await site.networks()).toEqual([id])
  await neutron.delete(['ports', port.id])
})

test.concurrent('a stack that Git manages gets a manifest that keeps its sources, and no edit', async ({
  site,
  onTestFinished,
}) => {
  const annotations = { 'argocd.argoproj.io/tracking-id': 'app:heatstack.dev/HeatStack:a/git' }
  const template = { configMapKeyRef: { name: 'texts', key: 'main.yaml' } }
  const main = {
    ...JSON.parse(echo()),
    resources: { held: { type: 'lib/part.yaml', properties: { value: { get_param: 'value' } } } },
  }
  // The nested template names its file from the root, and not from its own folder.
  const part = hot({
    parameters: { value: { type: 'string' } },
    outputs: { value: { value: { get_param: 'value' } }, note: { value: { get_file: 'note.txt' } } },
  })
  const files = { 'lib/part.yaml': { inline: part }, 'note.txt': { inline: 'text' } }
  await site.apply(
    configMap('texts', { 'main.yaml': JSON.stringify(main) }),
    heatStack('git', { template, files, parameters: { value: 'old' } }, { annotations }),
  )
  await site.untilOutput('git', 'old')
  const { page, see, press, pressInMenu, follow, pick } = await open(onTestFinished, site, `stacks/${site.name}/git`)
  await pressInMenu('Suspend')
  await see('Commit this instead: set spec.powerState to "Suspended"')
  await press('Go back')
  await follow('Prepare a commit')
  await pick('Template from a file', 'main.yaml', JSON.stringify(main))
  await page.getByLabel('value', { exact: true }).fill('new')
  await press('Show the plan and the manifest')
  const manifest = await page.locator('dialog .snippet pre').textContent()
  expect(load(manifest!)).toMatchObject({ kind: 'HeatStack', spec: { template, files, parameters: { value: 'new' } } })
  expect(await page.locator('dialog [type=submit]').count()).toBe(0)
  expect((await site.get('hs', 'git')).metadata.generation).toBe(1)
})

test.concurrent('a user without rights is told so, can read the reference, and sees the dashboard stop', async ({
  site,
  suite,
  onTestFinished,
}) => {
  await site.kubectl(['create', 'serviceaccount', 'guest'])
  const { url, daemon } = await startDashboard(
    await builtPlugin(),
    await suite.cluster.kubeconfigFor(site.name, 'guest'),
  )
  onTestFinished(async () => void (await daemon.kill()))
  const { page, see, follow, faults } = await openTab(browser, `${url}stacks/${site.name}/any`)
  await see('You may not see this')
  await follow('Stacks')
  await see('You may not list stacks')
  await site.kubectl(['create', 'role', 'read', '--verb=get,list,watch', '--resource=heatstacks'])
  await site.kubectl(['create', 'rolebinding', 'read', '--role=read', `--serviceaccount=${site.name}:guest`])
  await see('There are no stacks yet')

  await follow('Template versions')
  await follow(/^2016-04-08/)
  await page
    .getByRole('listitem')
    .filter({ hasText: /map_merge.*New in this version/ })
    .waitFor()
  await follow('Resource types')
  await page.getByRole('searchbox').waitFor()
  await page.keyboard.press('/')
  await page.keyboard.type('cinder volume size')
  await follow('OS::Cinder::Volume')
  await page.reload()
  await page.getByRole('heading', { name: 'OS::Cinder::Volume Holds data' }).waitFor()
  expect(load((await page.locator('.snippet pre').textContent())!)).toMatchObject({
    volume: { type: 'OS::Cinder::Volume' },
  })
  await expectAccessible(page)

  expect(await daemon.kill('SIGINT')).toEqual({ code: 0, signal: null })
  await see('Disconnected.')
  expect(faults).toEqual([])
})
