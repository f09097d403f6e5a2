import type { DesiredState, RequestName } from '../model/desired-state.ts'
import type { Answer } from '../model/stack-status.ts'
import type { State } from '../state/state.ts'

export type Reply = Omit<Answer, 'value'>

export const accepted = (message: string): Reply => ({ result: 'Accepted', message })
export const refused = (message: string): Reply => ({ result: 'Refused', message })
export const ignored = (message: string): Reply => ({ result: 'Ignored', message })

/** A request's value, unless it has been answered. */
export function unansweredValue(
  { record }: State,
  { requests }: Pick<DesiredState, 'requests'>,
  name: RequestName,
): string | undefined {
  const value = requests.get(name)
  return value === undefined || value === '' || record.handled[name]?.includes(value) ? undefined : value
}

export function answer(state: State, name: RequestName, value: string, reply: Reply): void {
  state.dispatch({ kind: 'request-answered', name, answer: { value, ...reply } })
  state.addEvent('', `REQUEST_${reply.result.toUpperCase()}`, `${name}: ${reply.message}`, true)
}

/** What follows an `@` only makes the value new. */
export function withoutToken(value: string): string {
  return value.split('@', 1)[0]?.trim() ?? ''
}
