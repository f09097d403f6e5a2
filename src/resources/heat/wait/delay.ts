import type { ResourceContext } from '../../../engine/resource/context.ts'
import { list, number } from '../../../engine/resource/schema.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import { withDeadline } from './deadline.ts'

const LONGEST_SLEEP = 3_600_000
const GRAIN = 1_000_000

const properties = {
  min_wait: number('The least time to wait, in seconds.').default(0).range({ min: 0 }).updatable(),
  max_jitter: number('The most that is added at random, in units of `jitter_multiplier`.')
    .default(0)
    .range({ min: 0 })
    .updatable(),
  jitter_multiplier: number('The seconds in one unit of `max_jitter`.').default(1).range({ min: 0 }).updatable(),
  actions: list('The actions to delay.').default(['CREATE']).oneOf('CREATE', 'DELETE', 'SUSPEND', 'RESUME').updatable(),
}

async function wait(context: ResourceContext<Cloud, typeof properties>, action: string): Promise<void> {
  const { min_wait: least, max_jitter: jitter, jitter_multiplier: unit, actions } = context.properties
  const seconds = least + (jitter * unit * context.random.below(GRAIN)) / GRAIN
  if (!actions.includes(action) || seconds === 0) return
  context.waitingFor('its delay to pass')
  await withDeadline(context, { purpose: action, millis: seconds * 1000 }, async (left) => {
    while (left() > 0) await context.clock.sleep(Math.min(left(), LONGEST_SLEEP), context.signal)
  })
}

export const delay = objectType({
  name: 'OS::Heat::Delay',
  summary: 'Holds back what depends on it for a while, to spread the load of many like resources.',
  cloudless: true,
  properties,
  attributes: {},
  create: ({ key }) => Promise.resolve(key),
  completeCreate: (context) => wait(context, 'CREATE'),
  delete: (context) => wait(context, 'DELETE'),
  suspend: (context) => wait(context, 'SUSPEND'),
  resume: (context) => wait(context, 'RESUME'),
  read: () => Promise.resolve(new Map()),
})
