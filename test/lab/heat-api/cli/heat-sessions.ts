import { expectSame, ownedOutputs, type Session } from './openstack-sessions.ts'
import type { Terminal } from './terminal.ts'

const APP = '-f app.yaml -e environment.yaml'
const ID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/

async function reference(terminal: Terminal) {
  await terminal.run('heat build-info')
  await terminal.run('heat template-version-list')
  await terminal.run('heat template-function-list heat_template_version.2013-05-23')
  await terminal.run('heat resource-type-list -f name=OS::Nova')
  await terminal.run('heat resource-type-show OS::Heat::Value')
  await terminal.run('heat resource-type-template OS::Heat::Delay -t cfn -F json')
  await terminal.run('heat resource-template OS::Heat::None -t hot -F json')
  await terminal.run(`heat template-validate ${APP}`)
}

async function stack(terminal: Terminal) {
  await terminal.run(`heat stack-preview old ${APP} -P label=one`)
  await terminal.start(`heat stack-create old ${APP} -P label=one --tags old --poll 1`)
  await terminal.run('heat stack-list --tags old --show-owner')
  await terminal.run('heat stack-show old')
  await terminal.run('heat template-show old')
  await terminal.run('heat output-list old')
  await terminal.run('heat output-show old --all -F json')
  await terminal.run('heat resource-list old -n 2 --with-detail')
  await terminal.run('heat resource-show old first')
  await terminal.run('heat resource-metadata old first')
  const [event] = ID.exec(await terminal.run('heat event-list old -r first'))!
  await terminal.run(`heat event-show old first ${event}`)
  await terminal.run(`heat event old first ${event}`)
  await terminal.run('heat resource-mark-unhealthy old first')
  await terminal.run('heat stack-update old -x -P size=2 --dry-run')
  await terminal.look('heat stack-update old -x -P size=2')
  await terminal.untilStatus('old', 'UPDATE_COMPLETE')
  await terminal.run('heat resource-list old -n 1')
  for (const action of ['suspend', 'resume', 'check']) {
    await terminal.start(`heat action-${action} old`)
    await terminal.untilStatus('old', `${action.toUpperCase()}_COMPLETE`)
  }
  const { id } = await terminal.run('heat stack-snapshot old -n first')
  await terminal.untilStatus('old', 'SNAPSHOT_COMPLETE')
  await terminal.run('heat snapshot-list old')
  await terminal.run(`heat snapshot-show old ${id}`)
  await terminal.run(`heat stack-restore old ${id}`)
  await terminal.untilStatus('old', 'RESTORE_COMPLETE')
  await terminal.run(`heat snapshot-delete old ${id} -y`)
  await terminal.until('openstack stack snapshot list old -f json', /^\[\]/)
  await terminal.start('heat stack-delete old -y')
  await terminal.until('heat stack-show old', /not found/)
}

async function hooksAndCancel(terminal: Terminal) {
  await terminal.start('heat stack-create paused -f plain.yaml --pre-create child/inner')
  await terminal.until('heat hook-poll paused -n 1', /pre-create/)
  await terminal.run('heat hook-poll paused -n 1')
  await terminal.run(`heat hook-clear paused 'child/in*'`)
  await terminal.untilStatus('paused', 'CREATE_COMPLETE')
  await terminal.start('heat stack-update paused -f plain.yaml -P text=two -P seconds=15')
  await terminal.until('heat resource-list paused -n 1', /inner .*CREATE_IN_PROGRESS/)
  await terminal.start('heat stack-cancel-update paused')
  await terminal.untilStatus('paused', 'ROLLBACK_COMPLETE')
  await terminal.run('heat output-show paused text')
  await terminal.look('openstack stack delete paused --yes --wait')
}

async function abandonAndAdopt(terminal: Terminal) {
  await terminal.look('heat stack-create left -f owned.yaml -P text=one --poll 1')
  const before = await ownedOutputs(terminal, 'left')
  await terminal.run('heat stack-abandon left -O left.json')
  await terminal.until('heat stack-show left', /not found/)
  await terminal.start('heat stack-adopt found -a left.json')
  await terminal.untilStatus('found', 'ADOPT_COMPLETE')
  expectSame(before, await ownedOutputs(terminal, 'found'))
  await terminal.look('openstack stack delete found --yes --wait')
}

/** By default an agent reports to a temporary URL of Swift, which the client makes. */
async function software(terminal: Terminal) {
  const { id: config } = await terminal.run('heat config-create greet -f definition.yaml -c note.txt -g script')
  await terminal.run(`heat config-show ${config}`)
  await terminal.run('heat config-list')
  for (const report of [{ deploy_status_code: 0, result: 'done' }, { deploy_status_code: 2 }, { trouble: 'no disk' }]) {
    const { id } = await terminal.run(`heat deployment-create greet -c ${config} -s machine -i greeting=hi`)
    const [{ inputs }] = await terminal.look('heat deployment-metadata-show machine')
    const { value: url } = inputs.find(({ name }: { name: string }) => name === 'deploy_signal_id')
    await terminal.run(`heat deployment-show ${id}`)
    expectSame(201, (await fetch(url, { method: 'PUT', body: JSON.stringify(report) })).status)
    await terminal.run(`heat deployment-show ${id}`)
    await terminal.run(`heat deployment-output-show ${id} --all -F json`)
    await terminal.run('heat deployment-list -s machine')
    await terminal.run(`heat deployment-delete ${id}`)
  }
  await terminal.run('heat deployment-metadata-show machine')
  await terminal.run(`heat config-delete ${config}`)
}

async function signal(terminal: Terminal) {
  await terminal.look('heat stack-create signalled -f deployment.yaml')
  await terminal.until('heat deployment-list', /IN_PROGRESS/)
  await terminal.run(`heat resource-signal signalled deployment -D '{"result": "done"}'`)
  await terminal.untilStatus('signalled', 'CREATE_COMPLETE')
  await terminal.run('heat output-show signalled result')
  await terminal.look('openstack stack delete signalled --yes --wait')
}

export const HEAT_SESSIONS: Readonly<Record<string, Session>> = {
  reference,
  software,
  stack,
  hooksAndCancel,
  abandonAndAdopt,
  signal,
}
