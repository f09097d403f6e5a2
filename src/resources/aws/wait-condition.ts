import type { LocalType } from '../../engine/resource/resource-type.ts'
import { integer } from '../../engine/resource/schema.ts'
import { localType, objectType } from '../common/define.ts'
import { handleEndpoint, keepAddress } from '../heat/wait/handle-signals.ts'
import { signalData, waitProperties } from '../heat/wait/wait-condition.ts'
import { waitConditionHooks } from '../heat/wait/wait-hooks.ts'

const handle: Omit<LocalType, 'kind' | 'name' | 'summary'> = {
  properties: {},
  attributes: {},
  onlyInStack: true,
  endpoint: handleEndpoint({
    keys: { status: 'Status', reason: 'Reason', data: 'Data', id: 'UniqueId' },
    complete: true,
  }),
  needsSignalUrl: () => true,
  compute: keepAddress,
  reference: ({ data }) => data.get('url') ?? null,
  attribute: () => null,
}

export const awsWaitConditionHandle = localType({
  name: 'AWS::CloudFormation::WaitConditionHandle',
  summary: 'A handle whose reference is the URL for `cfn-signal`.',
  ...handle,
})

export const updateWaitConditionHandle = localType({
  name: 'OS::Heat::UpdateWaitConditionHandle',
  summary: 'A handle for `cfn-signal` that is replaced by every update, so that its condition waits again.',
  ...handle,
  classify: () => ({ action: 'replace', because: [] }),
})

const properties = {
  Handle: waitProperties.handle,
  Timeout: integer('How many seconds to wait.').required().range({ min: 1, max: 43_200 }),
  Count: waitProperties.count,
}

export const awsWaitCondition = objectType({
  name: 'AWS::CloudFormation::WaitCondition',
  summary: 'Holds back what depends on it until guests have signalled its handle with `cfn-signal`.',
  properties,
  attributes: { Data: signalData },
  ...waitConditionHooks<typeof properties>({
    handleTypes: [awsWaitConditionHandle.name, updateWaitConditionHandle.name],
    handleProperty: 'Handle',
    wait: ({ Handle, Timeout, Count }) => ({ handle: Handle, timeout: Timeout, count: Count }),
  }),
})
