import type { Api } from '../cloud/cloud.ts'
import type { Session } from '../rest/hook-context.ts'

export function neutron(session: Session): Api {
  return session.cloud.api('network', session)
}
