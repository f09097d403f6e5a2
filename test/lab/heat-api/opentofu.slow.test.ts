import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { openTofuEnvironment } from '../../../testbed/heat-api/opentofu.ts'
import { outputOf, run, temporaryFolder } from '../../../testbed/process/process.ts'
import { NETWORK_TEMPLATE, networksOf } from './network-stack.ts'
import { type ServedProject, servedProject } from './served-project.ts'

const CONFIGURATION = `
terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

variable "endpoint" {}
variable "network_name" { default = "first" }
variable "length" { default = 16 }

provider "openstack" {
  endpoint_overrides = { orchestration = "\${var.endpoint}/" }
}

resource "openstack_orchestration_stack_v1" "web" {
  name             = "Web_1"
  template_opts    = { Bin = file("network.yaml") }
  environment_opts = { Bin = "resource_registry: {}" }
  tags             = ["blue", "web"]
  timeout          = 30
  disable_rollback = true

  # The provider compares these with all of the stack's parameters, as the text that the API makes of them.
  parameters = {
    network_name = var.network_name
    length       = var.length
    cidr         = "10.9.0.0/24"
    dhcp         = "True"
    dns          = "10.9.0.2,10.9.0.3"
    extra        = "{\\"tier\\": \\"db\\"}"
  }
}

output "stack" {
  value = {
    id      = openstack_orchestration_stack_v1.web.id
    status  = openstack_orchestration_stack_v1.web.status
    outputs = { for each in openstack_orchestration_stack_v1.web.outputs : each.output_key => each.output_value }
  }
}
`

interface Shown {
  readonly id: string
  readonly status: string
  readonly outputs: Record<string, string>
}

const folder = temporaryFolder('opentofu')
let prefix: string
let project: ServedProject

const options = () => ({
  cwd: folder.path,
  env: {
    ...project.variables,
    // The provider adds its default domain, which it then refuses beside a user's id.
    OS_USER_ID: undefined,
    OS_USERNAME: project.name,
    OS_USER_DOMAIN_ID: 'default',
    OS_CLOUD: undefined,
    TF_VAR_endpoint: project.endpoint,
    TF_INPUT: '0',
  },
})
const tofu = (...args: string[]) => outputOf(join(prefix, 'bin/tofu'), [...args, '-no-color'], options())

async function apply(...args: string[]): Promise<Shown> {
  await tofu('apply', '-auto-approve', ...args)
  return (JSON.parse(await tofu('output', '-json')) as { stack: { value: Shown } }).stack.value
}

beforeAll(async () => {
  prefix = await openTofuEnvironment()
  project = await servedProject('opentofu')
  await writeFile(join(folder.path, 'main.tf'), CONFIGURATION)
  await writeFile(join(folder.path, 'network.yaml'), NETWORK_TEMPLATE)
  await tofu('init', `-plugin-dir=${join(prefix, 'plugins')}`)
})

afterAll(async () => {
  folder.remove()
  await project?.remove()
})

test('OpenTofu creates a stack, finds nothing to change, updates it and destroys it', async () => {
  const created = await apply()
  expect(created).toMatchObject({ status: 'CREATE_COMPLETE', outputs: { tier: 'db' } })
  expect(created.outputs.token).toMatch(/^\w{16}$/)
  expect(await project.stackNames()).toEqual(['Web_1'])
  expect(await networksOf(project)).toEqual([{ id: created.outputs.network_id, name: 'first' }])

  expect(await tofu('apply', '-auto-approve')).toContain('0 added, 0 changed, 0 destroyed')

  expect(await tofu('apply', '-auto-approve', '-var=network_name=second')).toContain('0 added, 1 changed, 0 destroyed')
  // The provider does not wait for an update to end.
  await expect
    .poll(() => apply('-refresh-only', '-var=network_name=second'), { timeout: 180_000, interval: 2000 })
    .toEqual({ ...created, status: 'UPDATE_COMPLETE' })
  expect(await networksOf(project)).toEqual([{ id: created.outputs.network_id, name: 'second' }])

  await tofu('destroy', '-auto-approve')
  expect(await networksOf(project)).toEqual([])
  expect(await project.stackNames()).toEqual([])
})

test('OpenTofu shows why a stack is refused, and nothing is stored', async () => {
  const { code, stderr } = await run(
    join(prefix, 'bin/tofu'),
    ['apply', '-auto-approve', '-no-color', '-var=length=4'],
    options(),
  )
  expect(code).toBe(1)
  expect(stderr).toMatch(/StackValidationFailed.*length/s)
  expect(await project.stackNames()).toEqual([])
})
