import type { KubeClient } from '../../kube/client.ts'
import type { Flags } from '../config/flags.ts'
import type { Caller } from '../identity/caller.ts'
import type { Keystone } from '../identity/keystone.ts'
import type { Query, QueryFields } from '../protocol/query.ts'
import type { Credentials } from '../stacks/credentials.ts'
import type { DeletedStacks } from '../stacks/deleted-stacks.ts'
import type { StackDirectory } from '../stacks/directory.ts'
import type { ProjectNamespaces } from '../stacks/namespaces.ts'
import type { SoftwareConfig, SoftwareDeployment, SoftwareStore } from '../stacks/software-store.ts'
import type { StackWriter } from '../stacks/writer.ts'
import type { Worker } from '../worker/thread.ts'

/** The parts of the program that routes use. */
export interface Services {
  readonly flags: Flags
  readonly client: KubeClient
  readonly keystone: Keystone
  readonly namespaces: ProjectNamespaces
  readonly directory: StackDirectory
  readonly writer: StackWriter
  readonly credentials: Credentials
  readonly deleted: DeletedStacks
  readonly configs: SoftwareStore<SoftwareConfig>
  readonly deployments: SoftwareStore<SoftwareDeployment>
  /** Reads stacks. */
  readonly reader: Worker
  /** Evaluates new input, so that a heavy template delays no read. */
  readonly checker: Worker
}

/** One request of a caller who may make it. */
export interface Call {
  readonly services: Services
  readonly caller: Caller
  /** The project in the URL. */
  readonly projectId: string
  /** Undefined if that project has no namespace yet. */
  readonly namespace: string | undefined
  /** The caller is an administrator, and may cross projects. */
  readonly crossesProjects: boolean
  /** The API's own URL. */
  readonly base: string
  readonly parts: Readonly<Record<string, string | undefined>>
  readonly query: Query
  readonly queryFields: QueryFields
  /** With its question mark, or empty. */
  readonly search: string
  readonly body: string
}

export interface Reply {
  readonly status?: number
  /** A string is JSON already. */
  readonly body?: object | string | null
  readonly location?: string
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'

export interface Route {
  readonly method: Method
  /** Below `/v1/{project}`. */
  readonly path: string
  /** A GET that a reader may not make. */
  readonly needsWriter?: boolean
  readonly handle: (call: Call) => Promise<Reply>
}

export function route(
  method: Method,
  path: string,
  handle: Route['handle'],
  more: Pick<Route, 'needsWriter'> = {},
): Route {
  return { method, path, handle, ...more }
}

/** The path of one stack. */
export const STACK = '/stacks/:name/:id'
