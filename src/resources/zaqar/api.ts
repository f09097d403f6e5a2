import type { Api } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'

export const QUEUE_NAME = {
  pattern: /^(?!\.\.?$)[\w.-]{1,64}$/,
  rule: 'up to 64 ASCII letters, digits, dots, underscores and hyphens',
}

export function zaqar(context: Pick<HookContext, 'cloud' | 'signal' | 'forceSignal' | 'onWrite'>): Api {
  return context.cloud.api('messaging', context)
}
