import { queryParameters } from '../../engine/index.ts'
import { DEFAULT_LIMITS as limits } from '../../hot/core/limits.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { maskedRecord } from '../text/masked.ts'
import type { StackDetails } from './stack-details.ts'

/** Masked. Only the template tells which are hidden, so they come from the applied revision and never from the spec. */
export function parametersOf({ metadata: { name }, documents }: StackDetails): Record<string, unknown> | undefined {
  const parameters = documents && queryParameters({ name, documents, catalogue, limits })
  return parameters && maskedRecord(parameters)
}
