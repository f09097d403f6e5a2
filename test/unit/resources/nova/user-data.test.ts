import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cfnToolsUserData } from '../../../../src/resources/nova/server/user-data.ts'

/** What cloud-init does with the parts, through the MIME parser that it uses. */
const GUEST = `
import email, subprocess, sys
parts = email.message_from_bytes(sys.stdin.buffer.read()).get_payload()
handler, status = {}, 0
for part in parts:
    text = part.get_payload(decode=True).decode().replace("/var/", sys.argv[1] + "/")
    if part.get_content_type() == "text/part-handler":
        exec(text, handler)
    elif part.get_content_type() == "text/x-shellscript":
        script = text
    elif handler and part.get_content_type() in handler["list_types"]():
        handler["handle_part"](None, part.get_content_type(), part.get_filename(), text)
sys.exit(subprocess.call(["sh", "-c", script]))
`

function boot(script: string, metadata?: string) {
  const root = mkdtempSync(join(tmpdir(), 'guest-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  mkdirSync(join(root, 'log'))
  const input = cfnToolsUserData(script, metadata)
  const { status, stdout } = spawnSync('python3', ['-c', GUEST, root], { input, encoding: 'utf8', timeout: 20_000 })
  const finished = existsSync(join(root, 'lib/heat-cfntools/provision-finished'))
  return { status, stdout, finished, file: (path: string) => readFileSync(join(root, path), 'utf8') }
}

test("the script runs and is logged, and the resource's metadata is where cfn-init reads it", () => {
  const script = '#!/bin/sh\necho "grüße ☃"\n'
  const guest = boot(script, '{"AWS::CloudFormation::Init": {}}')
  expect(guest).toMatchObject({ status: 0, finished: true, stdout: expect.stringContaining('grüße ☃') })
  expect(guest.file('log/heat-provision.log')).toContain('grüße ☃')
  expect(guest.file('lib/heat-cfntools/cfn-userdata')).toBe(script)
  expect(guest.file('lib/cloud/data/cfn-init-data')).toBe('{"AWS::CloudFormation::Init": {}}')
})

test("a script's failure is the boot's failure", () => {
  expect(boot('#!/bin/sh\nexit 7')).toMatchObject({ status: 7, finished: false })
})

test.for(['', '#cloud-config\nexit 7'])('%j is not a program, and is not run', (script) => {
  expect(boot(script)).toMatchObject({ status: 0, finished: true })
})
