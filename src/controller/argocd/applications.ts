import { setTimeout as sleep } from 'node:timers/promises'
import type { HeatStack } from '../../api/heat-stack.ts'
import { KIND } from '../../api/names.ts'
import type { ApplicationName } from '../../api/tracking.ts'
import { hasCode, type KubeClient } from '../../kube/client.ts'
import { type Collection, pathOf } from '../../kube/objects.ts'
import { FairQueue } from '../../runtime/fair-queue.ts'
import { type Application, type Member, memberOf, parseApplication } from './application.ts'

const APPLICATIONS: Collection = { apiVersion: 'argoproj.io/v1alpha1', plural: 'applications' }
/** The least time between two requests for one Application, which may have thousands of stacks. */
const SPACING_MILLIS = 500
const CONCURRENCY = { total: 4, perNamespace: 2 }

export interface Tracking {
  readonly application: Application
  readonly stack: Member
}

/** Reads the Argo CD Applications of this cluster. An answer is never older than the question. */
export class Applications {
  readonly #client: KubeClient
  readonly #queue = new FairQueue(CONCURRENCY.total, () => undefined, CONCURRENCY.perNamespace)
  readonly #unsent = new Map<string, Promise<Application[]>>()
  readonly #pauses = new Map<string, Promise<unknown>>()

  constructor(client: KubeClient) {
    this.#client = client
  }

  /**
   * Undefined unless the operator may read the Application that the stack names, and that lists the stack. Anyone can
   * write a tracking annotation, but only Argo CD writes that list.
   */
  async tracking({ application: named, metadata }: HeatStack): Promise<Tracking | undefined> {
    if (!named) return undefined
    const { namespace, name } = metadata
    const key = JSON.stringify([namespace, named])
    const request = this.#unsent.get(key) ?? this.#send(key, namespace, named)
    this.#unsent.set(key, request)
    for (const application of await request) {
      const stack = memberOf(application, namespace, { kind: KIND, name })
      if (stack) return { application, stack }
    }
    return undefined
  }

  async #send(key: string, tenant: string, named: ApplicationName): Promise<Application[]> {
    await this.#pauses.get(key)
    return this.#queue.run(tenant, new AbortController().signal, () => {
      this.#unsent.delete(key)
      const request = this.#list(named)
      this.#pauses.set(key, this.#pauseAfter(key, request))
      return request
    })
  }

  /** An empty answer costs little, and a chart's label often looks like Argo CD's. */
  async #pauseAfter(key: string, request: Promise<Application[]>): Promise<void> {
    if ((await request.catch(() => [])).length > 0) await sleep(SPACING_MILLIS)
    this.#pauses.delete(key)
  }

  /** The name of an Application in Argo CD's own namespace does not say which namespace that is. */
  async #list({ namespace, name }: ApplicationName): Promise<Application[]> {
    const fieldSelector = `metadata.name=${name}${namespace ? `,metadata.namespace=${namespace}` : ''}`
    const found: Application[] = []
    try {
      for await (const { items } of this.#client.pages(pathOf(APPLICATIONS), { query: { fieldSelector } }))
        found.push(...items.flatMap((item) => parseApplication(item) ?? []))
    } catch (error) {
      // The operator's role is bound in some namespaces only, or Argo CD runs in another cluster.
      if (!hasCode(error, 403, 404)) throw error
    }
    return found
  }
}
