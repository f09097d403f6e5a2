import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { inputsOf, type Plain } from '../../unit/signals/guest.ts'
import { outputOf, run, temporaryFolder } from '../../../testbed/process/process.ts'

// Left to their defaults, os-collect-config and cfn-signal call the link-local metadata address, which on a test machine
// is somebody else's. So the one is only ever given one collector, and the other always an id.

/** Where `openstack-lab install` unpacks cloud-init and heat-cfntools. */
const UNPACKED = '/usr/local/share/openstack-lab'
const PYTHON = '/usr/bin/python3'
const env = { PYTHONPATH: `${UNPACKED}/usr/lib/python3/dist-packages`, PYTHONDONTWRITEBYTECODE: '1' }

export const WAITING = { timeout: 300_000, interval: 500 }

const PARSE = `
import json, sys
from cloudinit import helpers, user_data, util
message = user_data.UserDataProcessor(helpers.Paths({"cloud_dir": sys.argv[1]})).process(sys.stdin.buffer.read())
print(json.dumps([
    {"type": part.get_content_type(), "name": part.get_filename(), "text": util.decode_binary(util.fully_decoded_payload(part))}
    for part in message.get_payload()
]))
`

/** Setting logging up first keeps it from writing under /var/log. */
const CFN_SIGNAL = `
import logging, runpy
logging.basicConfig()
runpy.run_path("${UNPACKED}/usr/bin/cfn-signal", run_name="__main__")
`

function scratch() {
  const folder = temporaryFolder('guest')
  onTestFinished(() => folder.remove())
  return folder.path
}

/** The parts that cloud-init finds in user data. Nothing in them is run. */
export async function cloudInitParts(userData: string): Promise<{ type: string; name: string; text: string }[]> {
  return JSON.parse(await outputOf(PYTHON, ['-c', PARSE, scratch()], { env, input: userData }))
}

function expectLoopback(url: string) {
  expect(new URL(url).hostname).toBe('127.0.0.1')
}

export async function cfnSignal(url: string, id: string, ...args: string[]) {
  expectLoopback(url)
  await outputOf(PYTHON, ['-c', CFN_SIGNAL, '--id', id, ...args, url], { env })
}

/** One poll by the real agent, set up from an `os-collect-config` section. */
async function collect(settings: Plain, collector: 'cfn' | 'request'): Promise<Plain> {
  expectLoopback(settings[collector].metadata_url)
  const file = join(scratch(), 'agent.conf')
  const lines = Object.entries(settings[collector]).map(([key, value]) => `${key} = ${String(value)}`)
  writeFileSync(file, [`[${collector}]`, ...lines, 'timeout = 60', ''].join('\n'))
  return JSON.parse(await outputOf('os-collect-config', ['--config-file', file, '--print', collector]))[collector]
}

/** Polls until the server has this many deployments for the action. */
export function deploymentsFor(
  settings: Plain,
  collector: 'cfn' | 'request',
  action: string,
  count = 1,
): Promise<Plain[]> {
  return vi.waitFor(async () => {
    const { deployments } = await collect(settings, collector)
    const due = deployments.filter((config: Plain) => inputsOf(config).deploy_action === action)
    expect(due).toHaveLength(count)
    return due
  }, WAITING)
}

/** As heat-config-notify does it. */
export async function notify(config: Plain, outputs: object) {
  const { deploy_signal_id: url, deploy_signal_verb: method } = inputsOf(config)
  expectLoopback(url)
  const response = await fetch(url, {
    method,
    body: JSON.stringify(outputs),
    headers: { 'content-type': 'application/json' },
  })
  expect(response.ok, await response.text()).toBe(true)
}

/** As heat-config's script hook does it: inputs in the environment, outputs in files. */
export async function runScript(config: Plain) {
  const prefix = join(scratch(), 'output')
  const { code, stdout, stderr } = await run('sh', ['-c', config.config], {
    env: { ...inputsOf(config), heat_outputs_path: prefix },
  })
  const outputs = config.outputs.map(({ name }: Plain) => [name, readFileSync(`${prefix}.${name}`, 'utf8')])
  await notify(config, {
    ...Object.fromEntries(outputs),
    deploy_stdout: stdout,
    deploy_stderr: stderr,
    deploy_status_code: code,
  })
}
