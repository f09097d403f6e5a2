import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { systemClock, systemRandom } from '../../runtime/system-clock.ts'

/** What a dry run needs besides the stack. The operator's own limits may differ, and are not known here. */
export const ENGINE_SETTINGS = { catalogue, limits: DEFAULT_LIMITS, clock: systemClock, random: systemRandom }
