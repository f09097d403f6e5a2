import type { ResourceRecord } from '../../engine/index.ts'
import { nameOf, parentPath } from '../../engine/model/path.ts'
import type { Caller } from '../identity/caller.ts'
import { notFound } from '../protocol/errors.ts'
import type { StackIdentity } from '../protocol/links.ts'
import { type Query, type QueryFields, splitStatus } from '../protocol/query.ts'
import { resourceReason, stackReason } from '../protocol/reasons.ts'
import type { LiveStack, StackFacts } from '../stacks/summary.ts'
import type { OpenedStack } from './opened-stack.ts'

/** A question about one stack, root or nested, as it is sent to a worker. */
export interface StackRequest {
  readonly caller: Caller
  /** The API's own URL. */
  readonly base: string
  readonly stack: LiveStack
  /** Of the nested stack, or empty. */
  readonly path: string
  readonly query: QueryFields
  /** The parameters of the route, such as `resource`. */
  readonly parts: Readonly<Record<string, string | undefined>>
}

/** Presents a HeatStack's one tree of resources as Heat's stacks within stacks. */
export class StackView {
  readonly request: StackRequest
  readonly query: Query
  readonly opened: OpenedStack

  constructor(request: StackRequest, query: Query, opened: OpenedStack) {
    this.request = request
    this.query = query
    this.opened = opened
  }

  /** Of the stack that the request names. Throws ApiError if that was a nested one, and has gone. */
  get facts(): StackFacts {
    const { path, stack } = this.request
    const record = this.opened.records.get(path)
    if (path !== '' && record?.kind !== 'composite') throw notFound('Stack', nameOf(path))
    return record ? this.nestedFacts(record) : stack
  }

  /** `id` is for a nested stack that has gone, of which only events remain. */
  identityAt(path: string, id = 'None'): StackIdentity {
    const { stack } = this.request
    if (path === '') return stack
    const record = this.opened.records.get(path)
    const name = record?.physicalName ?? `${this.identityAt(parentPath(path)).name}-${nameOf(path)}`
    return { projectId: stack.projectId, name, id: record?.physicalId ?? id }
  }

  nestedFacts(record: ResourceRecord): StackFacts {
    const { owner, timeoutMinutes } = this.request.stack
    const { status, reason } = this.statusOf(record)
    return {
      ...this.identityAt(record.path),
      parent: this.identityAt(parentPath(record.path)).id,
      status,
      reason: stackReason(status, reason),
      description: '',
      owner,
      tags: [],
      timeoutMinutes,
      disableRollback: true,
      createdAt: record.createdAt,
      updatedAt: record.updatedAt,
    }
  }

  statusOf(record: ResourceRecord): { readonly status: string; readonly reason: string } {
    const { stack } = this.request
    const { action, progress } = splitStatus(stack.status)
    const own = { status: record.status, reason: resourceReason(record.reason) }
    if (record.willScale) return { ...own, status: 'UPDATE_IN_PROGRESS' }
    if (action === 'ADOPT') return { ...own, status: record.status.replace(/^CREATE/, action) }
    if (!record.status.endsWith('_COMPLETE')) return own
    if (action === 'CHECK' && progress !== 'IN_PROGRESS') {
      const fault = stack.broken.get(record.path)
      return fault === undefined ? { ...own, status: 'CHECK_COMPLETE' } : { status: 'CHECK_FAILED', reason: fault }
    }
    return stack.status === 'UPDATE_COMPLETE' && this.#wasPassedByUpdate(record)
      ? { ...own, status: stack.status }
      : own
  }

  /** Heat updates each nested stack whenever it updates the stack around it, which it does once for each batch of a group. */
  #wasPassedByUpdate({ kind, path, startedAt = 0 }: ResourceRecord): boolean {
    if (kind !== 'composite') return false
    if (startedAt < (this.opened.stored.summary().updatedAt ?? 0)) return true
    const around = parentPath(path)
    const isUpdatedLater = (other: ResourceRecord): boolean =>
      other.status.startsWith('UPDATE') && (other.startedAt ?? 0) > startedAt
    return around !== '' && this.opened.membersOf(around).some(isUpdatedLater)
  }
}
