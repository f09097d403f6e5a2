import { integer, number, string } from '../../../engine/resource/schema.ts'
import { objectType } from '../../common/define.ts'
import { waitConditionHooks } from './wait-hooks.ts'

export const waitProperties = {
  handle: string('The handle that the guests signal, by `get_resource`.').required(),
  timeout: number('How many seconds to wait.').required().range({ min: 1, max: 43_200 }),
  count: integer('How many signals with different ids must report success.').default(1).range({ min: 1 }).updatable(),
}

export const signalData = { description: "JSON that maps each signal's id to its data.", live: true }

export const waitCondition = objectType({
  name: 'OS::Heat::WaitCondition',
  summary: 'Holds back what depends on it until guests have signalled its handle.',
  properties: waitProperties,
  attributes: { data: signalData },
  ...waitConditionHooks<typeof waitProperties>({
    handleTypes: [
      'OS::Heat::WaitConditionHandle',
      'OS::Heat::UpdateWaitConditionHandle',
      'AWS::CloudFormation::WaitConditionHandle',
    ],
    handleProperty: 'handle',
    wait: (properties) => properties,
  }),
})
