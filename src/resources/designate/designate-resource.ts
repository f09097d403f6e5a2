import { integer, type Schema, string } from '../../engine/resource/schema.ts'
import type { Api } from '../cloud/cloud.ts'
import type { RestDeclaration } from '../rest/declaration.ts'
import { inDescription } from '../rest/marking.ts'
import type { HookContext } from '../common/hook-context.ts'

const LONGEST_DESCRIPTION = 160

export const description = string('What it is for.').length({ max: LONGEST_DESCRIPTION }).updatable()
export const ttl = integer('For how many seconds resolvers may keep an answer.')
  .range({ min: 1, max: 2_147_483_647 })
  .updatable()

export function designate(context: HookContext): Api {
  return context.cloud.api('dns', context)
}

/** What holds for both zones and record sets. */
export const DESIGNATE_DEFAULTS = {
  service: 'dns',
  marking: {
    ...inDescription({ longest: LONGEST_DESCRIPTION, nullable: true }),
    query: (_, key) => ({ description: `*${key}*` }),
    listQuery: () => ({ description: '*heatstack:*' }),
  },
  maxScalingDepth: 5,
  statuses: { busy: ['PENDING'], failed: ['ERROR'] },
  isDeleting: ({ action, status }) => action === 'DELETE' && status === 'PENDING',
} satisfies Partial<RestDeclaration<Schema>>
