import { expect, test } from 'vitest'
import { diagnose } from '../../../src/client/diagnosis/diagnose.ts'
import { diagnosisLines, diagnosisMarkdown } from '../../../src/cli/terminal/diagnosis.ts'
import { staticGraphOf } from '../../../src/client/inspect/static-graph.ts'
import { specSchema } from '../../../src/api/spec.ts'
import type { Status } from '../../../src/api/status.ts'
import { HEAD } from './plugin.ts'

const TEMPLATE = `${HEAD}resources:
  bystander: {type: OS::Heat::None}
  vm:
    type: OS::Heat::None
    properties:
      admin_pass: hunter2
      motd: welcome-token-1
      password: {get_param: phrase}
      private_key: |
        AAAAB3Nza
  next: {type: OS::Heat::None, depends_on: vm}
  last: {type: OS::Heat::None, depends_on: next}
parameters:
  phrase: {type: string, hidden: true, default: welcome-token-1}
`
const FAILURE = {
  path: 'vm',
  category: 'Rejected',
  message: 'no <b>@all</b>',
  source: { file: 't.yaml', line: 4, column: 3 },
}

function diagnosed(reason: string, status: Partial<Status>, { metadata = {}, secret = false, spec = {} } = {}) {
  const type = reason.startsWith('Progressing') ? 'Reconciling' : 'Stalled'
  const common = { reason, message: status.stackStatusReason ?? 'why', observedGeneration: 1, lastTransitionTime: '' }
  const conditions = [
    { ...common, type: 'Ready', status: 'False' } as const,
    { ...common, type, status: 'True' } as const,
  ]
  const input = {
    template: { path: 't.yaml', text: TEMPLATE, secret },
    environments: [],
    files: [],
    parameters: new Map(),
  }
  const details = {
    metadata: { name: 's', namespace: 'n', uid: 'u', resourceVersion: '1', generation: 1, ...metadata },
    spec: specSchema.parse({ template: { inline: TEMPLATE }, ...spec }),
    status: { observedGeneration: 1, conditions, ...status },
    resources: status.resources ?? [],
    events: [],
  }
  return diagnose({ details, kubectlFlags: { namespace: 'n' }, input, staticGraph: staticGraphOf(input) })
}

const failed = {
  stackStatus: 'CREATE_FAILED',
  failure: FAILURE,
  resources: [{ path: 'vm', type: 'T', status: 'CREATE_FAILED' }],
}

test('what was never started includes what the operation did not get to, unless a rollback hides that', () => {
  expect(diagnosed('Failed', failed).neverStarted).toEqual(['bystander', 'last', 'next'])
  expect(diagnosed('RolledBack', { stackStatus: 'ROLLBACK_COMPLETE', failure: FAILURE }).neverStarted).toEqual([
    'last',
    'next',
  ])
})

test('the template lines are masked, and those of a Secret are left out', () => {
  const text = diagnosisLines(diagnosed('Failed', failed), 0, 80).join('\n')
  expect(text).toMatch(/> +4 \| {3}vm:.*admin_pass: \*{6}.*motd: \*{6}.*password: \{get_param: phrase\}/s)
  expect(text).not.toMatch(/hunter2|welcome-token|AAAA/)
  expect(diagnosed('Failed', failed, { secret: true }).cause!.excerpt).toBeUndefined()
})

test("a backend's words stay text in Markdown", () => {
  expect(diagnosisMarkdown(diagnosed('Failed', failed), 0)).toContain(String.raw`- **Message:** no \<b\>\@all\</b\>`)
})

test.each([
  ['Template', 'template'],
  ['Credentials', 'credentials'],
  ['Quota', 'backend'],
  ['Transport', 'transport'],
  ['Timeout', 'timeout'],
  ['FromALaterRelease', 'backend'],
])('%s is a fault of the %s, with safe ways out before those that cost', (category, fault) => {
  const { cause, waysOut } = diagnosed('Failed', { ...failed, failure: { ...FAILURE, category } })
  expect(cause!.fault).toBe(fault)
  expect(waysOut.map(({ cost }) => (cost ? '!' : '.')).join('')).toMatch(/^\.+!!$/)
  expect(waysOut.at(-1)!.commands).toEqual(['kubectl heat delete s --wait -n n'])
})

test.each([
  ['Invalid', { name: 'dmeo' }, true],
  ['Failed', { region: 'north' }, true],
  ['Failed', { name: 'demo' }, false],
])('%s credentials with %j in spec.cloud offer to edit the spec: %s', (reason, choice, offered) => {
  const spec = { cloud: { secretRef: { name: 'openstack' }, ...choice } }
  const { waysOut } = diagnosed(reason, { failure: { category: 'Credentials', message: 'why' } }, { spec })
  expect(waysOut.flatMap(({ commands }) => commands)).toEqual([
    'kubectl edit secret openstack -n n',
    ...(offered ? ['kubectl edit heatstack s -n n'] : []),
  ])
})

test.each([
  ['vm: no such cloud; it has a, b', false],
  ['the volume stays grown; vm: no such cloud; it has a, b', true],
])('the situation "%s" is printed beside its cause: %s', (stackStatusReason, printed) => {
  const failure = { ...FAILURE, message: 'no such cloud; it has a, b' }
  const lines = diagnosisLines(diagnosed('Failed', { ...failed, failure, stackStatusReason }), 0, Infinity)
  expect(lines.join('\n').includes('Situation')).toBe(printed)
})

test('a request that is still being retried is named as the cause', () => {
  const resources = [{ path: 'vm', type: 'T', status: 'CREATE_IN_PROGRESS' }]
  const { cause } = diagnosed('ProgressingWithRetry', { resources, stackStatusReason: 'vm: connection refused' })
  expect(cause).toMatchObject({ path: 'vm', fault: 'transport', message: 'connection refused' })
})

test('a blocked delete is explained while it is tried again', () => {
  const failure = { ...FAILURE, category: 'InUse', blockedBy: [{ type: 'floatingip', id: 'a b' }] }
  const { waysOut, neverStarted } = diagnosed('Progressing', { failure }, { metadata: { deletionTimestamp: 'now' } })
  expect(waysOut[0]!.commands).toEqual(["openstack floating ip show 'a b'"])
  expect(neverStarted).toEqual([])
})

test('a spec that no operator has seen is not explained by the status of an earlier one', () => {
  const { state, cause } = diagnosed('Failed', failed, { metadata: { generation: 2 } })
  expect([state, cause]).toEqual(['Unseen', undefined])
})

test('a plan that loses data is named, and approving it is marked as dangerous', () => {
  const change = { path: 'disk', type: 'OS::Cinder::Volume', action: 'Delete', physicalId: 'v-1', losesData: true }
  const diagnosis = diagnosed('AwaitingApproval', { plan: { id: 'p1', changes: [change] } })
  const text = diagnosisLines(diagnosis, 0, Infinity).join('\n')
  expect(text).toMatch(/DATA LOSS.*\n +Delete disk \(OS::Cinder::Volume v-1\)/)
  expect(text).toMatch(/heat cancel s.*DANGEROUS: the plan destroys the data of disk.*heat approve s/s)
})
