import type { Api } from '../cloud.ts'
import type { Session } from '../rest/notes.ts'

export function neutron(session: Session): Api {
  return session.cloud.api('network', session)
}
