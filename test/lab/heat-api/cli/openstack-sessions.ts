import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Printed, Terminal } from './terminal.ts'

export type Session = (terminal: Terminal) => Promise<void>

const APP = '-t app.yaml -e environment.yaml'
/** The Swift container that has the folder `templates`. */
export const CONTAINER = 'templates'

async function reference(terminal: Terminal) {
  await terminal.run('openstack orchestration build info -f json')
  await terminal.run('openstack orchestration template version list -f json')
  await terminal.run(
    'openstack orchestration template function list heat_template_version.2015-04-30 -f value -c Functions',
  )
  await terminal.run(
    'openstack orchestration template function list heat_template_version.2021-04-16 --with_conditions -f value -c Functions',
  )
  await terminal.run('openstack orchestration resource type list --filter name=OS::Cinder -f json')
  await terminal.run('openstack orchestration resource type show OS::Heat::Value -f json')
  await terminal.run('openstack orchestration resource type show OS::Heat::Delay --template-type hot -f json')
  await terminal.run(`openstack orchestration template validate ${APP} --parameter label=x --show-nested -f json`)
  await terminal.fail('openstack orchestration template validate -t app.yaml')
  await terminal.fail('openstack orchestration resource type show OS::No::Such')
  await terminal.fail('openstack orchestration service list')
}

async function createAndRead(terminal: Terminal) {
  await terminal.run(`openstack stack create app ${APP} --parameter label=one --dry-run -f json`)
  await terminal.fail(`openstack stack create app ${APP}`)
  await terminal.run(`openstack stack create app ${APP} --parameter label=one --tags a,b --timeout 30 --wait`)
  await terminal.fail(`openstack stack create app ${APP} --parameter label=one`)
  const { id } = await terminal.run('openstack stack show app -f json')
  await terminal.run('openstack stack list --tags a -f json')
  await terminal.run('openstack stack list --nested -f json')
  await terminal.run('openstack stack list --property status=FAILED -f json')
  await terminal.run('openstack stack template show app -f json')
  await terminal.run('openstack stack environment show app -f json')
  await terminal.run('openstack stack file list app -f json')
  await terminal.run('openstack stack output list app -f json')
  await terminal.run('openstack stack output show app members -f json')
  await terminal.run('openstack stack output show app --all -f json')
  await terminal.fail('openstack stack output show app none')
  await terminal.run('openstack stack resource list app --nested-depth 2 --long -f json')
  await terminal.run('openstack stack resource list app --nested-depth 2 --filter type=OS::Heat::Value -f json')
  await terminal.run('openstack stack resource show app first --with-attr output -f json')
  await terminal.run('openstack stack resource metadata app first')
  await terminal.fail('openstack stack resource show app none')
  await terminal.run('openstack stack event list app --nested-depth 2')
  const [event] = await terminal.run('openstack stack event list app --resource first --limit 1 -f json')
  await terminal.run(`openstack stack event show app first ${event.id} -f json`)
  await terminal.run(`openstack stack event list app --marker ${event.id} --filter resource_status=COMPLETE`)

  const child = (await terminal.run('openstack stack resource show app child -f json')).physical_resource_id
  await terminal.run(`openstack stack show ${child} -f json`)
  await terminal.run(`openstack stack template show ${child} -f json`)
  await terminal.run(`openstack stack environment show ${child} -f json`)
  await terminal.run(`openstack stack resource list ${child} -f json`)
  await terminal.run(`openstack stack event list ${child}`)
  await terminal.start('openstack stack delete app --yes --wait')
  expectSame('DELETE_COMPLETE\n', await terminal.look(`openstack stack show ${id} -f value -c stack_status`))
  await terminal.until('openstack stack show app', /not found/)
  await terminal.fail('openstack stack show app')
  await terminal.run(`openstack stack list --deleted --property id=${id} -f json`)
}

async function update(terminal: Terminal) {
  const outputs = 'openstack stack show changed -f json -c outputs -c parameters -c tags'
  await terminal.look(`openstack stack create changed ${APP} --parameter label=one --tags a --wait`)
  await terminal.run(`openstack stack update changed ${APP} --parameter label=two --dry-run -f json`)
  await terminal.run('openstack stack update changed --existing --parameter size=2 --dry-run --show-nested -f json')
  await terminal.run('openstack stack update changed -t plain.yaml --dry-run -f json')
  await terminal.run('openstack stack update changed --existing --parameter size=2 --wait')
  await terminal.run(outputs)
  await terminal.run('openstack stack update changed --existing --clear-parameter size --converge --wait')
  await terminal.run(outputs)
  await terminal.run('openstack stack resource mark unhealthy changed first broken')
  await terminal.run('openstack stack resource list changed --filter name=first --long -f json')
  await terminal.run('openstack stack resource mark unhealthy changed first --reset')
  await terminal.run('openstack stack resource list changed --filter name=first --long -f json')
  await terminal.run(`openstack stack update changed ${APP} --parameter-file label=note.txt --wait`)
  await terminal.run(outputs)
  await terminal.fail('openstack stack update changed --existing --parameter size=many')
  await terminal.look('openstack stack delete changed --yes --wait')
}

async function actions(terminal: Terminal) {
  await terminal.look('openstack stack create acted -t plain.yaml --wait')
  await terminal.run('openstack stack suspend acted --wait')
  await terminal.run('openstack stack resource list acted --nested-depth 1 -f json')
  await terminal.run('openstack stack resume acted --wait')
  await terminal.run('openstack stack check acted --wait')
  await terminal.fail('openstack stack cancel acted')
  const beginSlowUpdate = async () => {
    await terminal.look('openstack stack update acted --existing --parameter text=two --parameter seconds=15')
    await terminal.until('openstack stack resource list acted --nested-depth 1 -f value', /inner .*CREATE_IN_PROGRESS/)
  }
  await beginSlowUpdate()
  await terminal.start('openstack stack cancel acted')
  await terminal.untilStatus('acted', 'ROLLBACK_COMPLETE')
  await terminal.run('openstack stack output show acted text -f json')
  await beginSlowUpdate()
  await terminal.start('openstack stack cancel acted --no-rollback')
  await terminal.untilStatus('acted', 'UPDATE_FAILED')
  await terminal.look('openstack stack delete acted --yes --wait')
}

async function failures(terminal: Terminal) {
  await terminal.fail('openstack stack create failed -t plain.yaml --parameter fail=true --wait')
  await terminal.run('openstack stack failures list failed --long')
  await terminal.run('openstack stack resource list failed --nested-depth 1 --filter status=FAILED -f json')
  await terminal.run('openstack stack update failed --existing --parameter fail=false --wait')
  await terminal.run('openstack stack failures list failed')
  await terminal.look('openstack stack update failed --existing --parameter fail=true --rollback enabled')
  await terminal.untilStatus('failed', 'ROLLBACK_COMPLETE')
  await terminal.run('openstack stack show failed -f json')
  await terminal.look('openstack stack delete failed --yes --wait')
}

async function hooks(terminal: Terminal) {
  const clear = async (hook: string) => {
    await terminal.until('openstack stack hook poll hooked --nested-depth 1', new RegExp(hook))
    await terminal.run('openstack stack hook poll hooked --nested-depth 1 -f json')
    await terminal.run(`openstack stack hook clear hooked --${hook} child/inner`)
  }
  await terminal.start('openstack stack create hooked -t plain.yaml --pre-create child --pre-create child/inner')
  await terminal.until('openstack stack hook poll hooked', /pre-create/)
  await terminal.run('openstack stack hook poll hooked -f json')
  await terminal.run('openstack stack hook clear hooked child')
  await clear('pre-create')
  await terminal.untilStatus('hooked', 'CREATE_COMPLETE')
  await terminal.run('openstack stack event list hooked --nested-depth 1')
  await terminal.start('openstack stack update hooked -t plain.yaml -e hooks.yaml --parameter seconds=0.1')
  await clear('pre-update')
  await terminal.untilStatus('hooked', 'UPDATE_COMPLETE')
  await terminal.run('openstack stack delete hooked --yes')
  await clear('pre-delete')
  await terminal.until('openstack stack show hooked', /not found/)
}

async function snapshots(terminal: Terminal) {
  await terminal.look('openstack stack create saved -t data.yaml --wait')
  const { ID: id } = await terminal.run('openstack stack snapshot create saved --name before -f json')
  await terminal.until('openstack stack snapshot list saved', /COMPLETE|FAILED/)
  await terminal.untilStatus('saved', 'SNAPSHOT_COMPLETE')
  await terminal.run('openstack stack snapshot list saved -f json')
  await terminal.run(`openstack stack snapshot show saved ${id} -f json`)
  await terminal.look('openstack stack update saved --existing --parameter text=two --wait')
  await terminal.run(`openstack stack snapshot restore saved ${id}`)
  await terminal.untilStatus('saved', 'RESTORE_(COMPLETE|FAILED)')
  await terminal.run('openstack stack show saved -f json -c stack_status -c parameters -c outputs')
  await terminal.run(`openstack stack snapshot delete saved ${id} --yes`)
  await terminal.until('openstack stack snapshot list saved -f json', /^\[\]/)
  await terminal.run('openstack stack show saved -f json -c stack_status')
  await terminal.fail(`openstack stack snapshot show saved ${id}`)
  await terminal.look('openstack stack delete saved --yes --wait')
}

/** The outputs have a network's id and a generated value. */
export async function ownedOutputs(terminal: Terminal, stack: string): Promise<Printed> {
  const { outputs } = await terminal.look(`openstack stack show ${stack} -f json`)
  return Object.fromEntries(outputs.map((output: Printed) => [output.output_key, output.output_value]))
}

export function expectSame(before: unknown, after: unknown): void {
  if (!isDeepStrictEqual(before, after)) throw new Error(`${JSON.stringify(before)} became ${JSON.stringify(after)}`)
}

async function abandonAndAdopt(terminal: Terminal) {
  await terminal.look('openstack stack create given -t owned.yaml --parameter text=one --tags kept --wait')
  const before = await ownedOutputs(terminal, 'given')
  const exported = await terminal.run('openstack stack export given')
  await terminal.run('openstack stack abandon given --output-file given.json')
  const abandoned = JSON.parse(readFileSync(join(terminal.folder.path, 'given.json'), 'utf8'))
  expectSame(exported.resources, abandoned.resources)
  await terminal.until('openstack stack show given', /not found/)
  await terminal.run('openstack stack adopt taken --adopt-file given.json --wait')
  expectSame(before, await ownedOutputs(terminal, 'taken'))
  await terminal.run('openstack stack resource list taken --nested-depth 1 -f json')
  await terminal.look('openstack stack delete taken --yes --wait')
}

async function filesContainer(terminal: Terminal) {
  const input = `${APP} --files-container ${CONTAINER}`
  await terminal.run(`openstack orchestration template validate ${input} -f json`)
  await terminal.run(`openstack stack create stored ${input} --parameter label=one --wait`)
  await terminal.run(`openstack stack update stored ${input} --parameter label=two --wait`)
  await terminal.run('openstack stack output show stored --all -f json')
  await terminal.fail(`openstack stack create lost ${APP} --files-container none --parameter label=one`)
  await terminal.look('openstack stack delete stored --yes --wait')
}

async function software(terminal: Terminal) {
  const { id: config } = await terminal.run(
    'openstack software config create greet --config-file note.txt --definition-file definition.yaml --group script -f json',
  )
  await terminal.run(`openstack software config show ${config} -f json`)
  await terminal.run(`openstack software config show ${config} --config-only`)
  const { id } = await terminal.run(
    `openstack software deployment create greet --config ${config} --server machine --input-value greeting=hi --signal-transport NO_SIGNAL -f json`,
  )
  await terminal.run('openstack software config list -f json')
  await terminal.run('openstack software config list --limit 1 -f value -c name')
  await terminal.run('openstack software deployment list --server machine --long -f json')
  await terminal.run(`openstack software deployment show ${id} --long -f json`)
  await terminal.run('openstack software deployment metadata show machine')
  await terminal.run(`openstack software deployment delete ${id}`)
  await terminal.run(`openstack software config delete ${config}`)
  await terminal.fail(`openstack software config show ${config}`)
  await terminal.run('openstack software config list -f json')
}

async function deploymentInStack(terminal: Terminal) {
  const signal = async (data: object) => {
    await terminal.until('openstack software deployment list', /IN_PROGRESS/)
    await terminal.run(`openstack stack resource signal deployed deployment --data '${JSON.stringify(data)}'`)
  }
  await terminal.look('openstack stack create deployed -t deployment.yaml')
  await terminal.until('openstack software deployment list', /IN_PROGRESS/)
  await terminal.run('openstack software deployment list --long -f json')
  await signal({ deploy_status_code: 3, deploy_stdout: 'began', deploy_stderr: 'broke' })
  await terminal.untilStatus('deployed', 'CREATE_FAILED')
  await terminal.run('openstack stack failures list deployed')
  await terminal.run('openstack software deployment list --long -f json')
  await terminal.look('openstack stack update deployed --existing')
  await signal({ deploy_status_code: 0, deploy_stdout: 'hi', deploy_stderr: '', result: 'done' })
  await terminal.untilStatus('deployed', 'UPDATE_COMPLETE')
  const [{ id, server_id: server }] = await terminal.look('openstack software deployment list -f json')
  await terminal.run(`openstack software deployment show ${id} --long -f json`)
  await terminal.run(`openstack software deployment output show ${id} result`)
  await terminal.run(`openstack software deployment metadata show ${server}`)
  const config = await terminal.look('openstack stack resource show deployed config -f json')
  await terminal.run(`openstack software config show ${config.physical_resource_id} -f json`)
  await terminal.run('openstack stack output show deployed result -f json')
  await terminal.look('openstack stack delete deployed --yes --wait')
}

/** Needs the role admin. */
export async function administer(terminal: Terminal) {
  await terminal.run('openstack orchestration service list -f json')
  await terminal.run('heat service-list')
}

export const OPENSTACK_SESSIONS: Readonly<Record<string, Session>> = {
  reference,
  software,
  createAndRead,
  update,
  actions,
  failures,
  hooks,
  snapshots,
  abandonAndAdopt,
  filesContainer,
  deploymentInStack,
}
