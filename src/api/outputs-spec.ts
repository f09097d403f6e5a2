import { z } from 'zod'
import { objectName, rule } from './schema-parts.ts'

export const outputsTo = z.object({
  configMap: objectName('A ConfigMap to create, in which secret values are masked.').optional(),
  secret: objectName('A Secret to create, with the real values.')
    // Outputs under such a name would pass for the state of a stack that is created later.
    .meta(
      rule("!self.matches('^heatstack-(state|inbox)-')", 'must not start with heatstack-state- or heatstack-inbox-'),
    )
    .optional(),
})
