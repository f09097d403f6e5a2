import type { ResourceType } from '../../engine/resource/resource-type.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { none } from './none.ts'

const SUCCESSORS = {
  'OS::Aodh::CombinationAlarm': 'OS::Aodh::CompositeAlarm',
  'OS::Designate::Domain': 'OS::Designate::Zone',
  'OS::Designate::Record': 'OS::Designate::RecordSet',
  'OS::Heat::HARestarter': 'drift correction or the mark-unhealthy annotation',
  'OS::Magnum::Bay': 'Magnum itself',
}

/** Heat has removed these, and keeps their names as placeholders so that old templates still deploy. */
export const removedTypes: readonly ResourceType<Cloud>[] = Object.entries(SUCCESSORS).map(([name, successor]) => ({
  ...none,
  name,
  summary: `Takes any property and does nothing, as in Heat. Use ${successor}.`,
  warning: `${name} does nothing, as in Heat; use ${successor}`,
}))
