import type { Api } from '../../cloud/cloud.ts'
import type { CallContext } from '../../common/hook-context.ts'

export function neutron(session: CallContext): Api {
  return session.cloud.api('network', session)
}
