/** What Keystone says of a request's token. */
export interface Caller {
  readonly token: string
  readonly userId: string
  readonly userName: string
  readonly projectId: string
  /** In lower case. */
  readonly roles: readonly string[]
  /** The types of the services in the token's catalog. */
  readonly services: readonly string[]
  /** A trust's token, or a restricted application credential's, can neither make nor remove an application credential. */
  readonly isDelegated: boolean
  readonly expiresAt: number
}

/** The role of the users that Heat makes for guests. */
const GUEST_ROLE = 'heat_stack_user'

export function isAdmin({ roles }: Caller): boolean {
  return roles.includes('admin')
}

export function mayRead({ roles }: Caller): boolean {
  return roles.length > 0 && !roles.includes(GUEST_ROLE)
}

/** Keystone's `member` implies `reader`, and older clouds call it `_member_`. */
export function mayWrite({ roles }: Caller): boolean {
  return roles.some((role) => ['member', '_member_', 'manager', 'admin', 'heat_stack_owner'].includes(role))
}
