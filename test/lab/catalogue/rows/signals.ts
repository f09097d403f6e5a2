import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { readState } from '../../../../src/engine/state/state.ts'
import { fromPlain } from '../../../../src/hot/value/plain.ts'
import { heat, ref } from '../../../unit/signals/guest.ts'
import type { Harness } from '../../../../testbed/engine/engine.ts'
import type { Row } from '../row.ts'

/** Answers whatever waits, until the stack is at rest. */
function guest(body: (id: string) => object) {
  return async (stack: Harness): Promise<void> => {
    for (; stack.view.readiness.kind === 'working'; await sleep(50)) {
      const signals = readState(stack.store.documents)
        .all()
        .flatMap(({ token }) =>
          token ? [{ id: randomUUID(), token, time: Date.now(), body: fromPlain(body(randomUUID())) }] : [],
        )
      stack.set({ signals })
    }
  }
}

const adoption = 'it lives in the stack alone'
const without = { adoption, gone: adoption }
const url = expect.stringMatching(/^https:\/\/signals\.example\/[\da-f]{64}$/)
const AWS_HANDLE = 'AWS::CloudFormation::WaitConditionHandle'
const native = guest((id) => ({ id, data: 'up' }))
const sent = expect.stringContaining('"up"')

const deploying = {
  around: {
    a: heat('DeployedServer'),
    b: heat('DeployedServer'),
    config: heat('StructuredConfig', { config: { size: { get_input: 'size' } } }),
  },
  meanwhile: guest(() => ({ deploy_stdout: 'done' })),
  update: { input_values: { size: 2 } },
  without,
}

export const rows: Row[] = [
  {
    type: 'OS::Heat::WaitConditionHandle',
    properties: {},
    attributes: { endpoint: url, signal: 'null' },
    replace: { signal_transport: 'CFN_SIGNAL' },
  },
  { type: AWS_HANDLE, properties: {} },
  { type: 'OS::Heat::UpdateWaitConditionHandle', properties: {} },
  { type: 'OS::Heat::SwiftSignalHandle', properties: {}, attributes: { endpoint: url, token: '' } },
  {
    type: 'OS::Heat::WaitCondition',
    around: { handle: heat('WaitConditionHandle') },
    properties: { handle: ref('handle'), timeout: 200 },
    meanwhile: native,
    attributes: { data: sent },
    update: { count: 10 },
    replace: { timeout: 100 },
    without,
  },
  {
    type: 'OS::Heat::SwiftSignal',
    around: { handle: heat('SwiftSignalHandle') },
    properties: { handle: ref('handle'), timeout: 200 },
    meanwhile: native,
    attributes: { data: sent },
    replace: { count: 10 },
    without,
  },
  {
    type: 'AWS::CloudFormation::WaitCondition',
    around: { handle: { type: AWS_HANDLE } },
    properties: { Handle: ref('handle'), Timeout: 200 },
    meanwhile: guest((id) => ({ UniqueId: id, Status: 'SUCCESS', Reason: '', Data: 'up' })),
    attributes: { Data: sent },
    update: { Count: 10 },
    replace: { Timeout: 100 },
    without,
  },
  { type: 'OS::Heat::Delay', properties: { min_wait: 0.1 }, update: { actions: ['DELETE'] }, without },
  {
    type: 'OS::Heat::DeployedServer',
    properties: { name: 'box' },
    attributes: { name: 'box', os_collect_config: { cfn: { metadata_url: url } } },
    update: { software_config_transport: 'POLL_TEMP_URL' },
    updated: { os_collect_config: { request: { metadata_url: url } } },
  },
  {
    type: 'OS::Heat::SoftwareComponent',
    properties: { configs: [{ tool: 'script', config: 'true' }] },
    attributes: { configs: [{ actions: ['CREATE', 'UPDATE'] }], show: { group: 'component' } },
    replace: { options: { a: 'b' } },
  },
  ...['Software', 'Structured'].flatMap((kind): Row[] => [
    {
      ...deploying,
      type: `OS::Heat::${kind}Deployment`,
      properties: { config: ref('config'), server: ref('a') },
      attributes: { deploy_stdout: 'done' },
      replace: { server: ref('b') },
    },
    ...['Group', 's'].map((suffix) => ({
      ...deploying,
      type: `OS::Heat::${kind}Deployment${suffix}`,
      properties: { config: ref('config'), servers: { a: ref('a'), b: ref('b') } },
      attributes: { deploy_stdouts: { a: 'done', b: 'done' } },
      replace: { signal_transport: 'TEMP_URL_SIGNAL' },
    })),
  ]),
]
