import type { Api } from '../../cloud/cloud.ts'
import type { HookContext } from '../../common/hook-context.ts'

export function neutron(context: HookContext): Api {
  return context.cloud.api('network', context)
}
