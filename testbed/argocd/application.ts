import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { load } from 'js-yaml'
import type { KubeObject, Namespace } from '../cluster/client.ts'
import type { ArgoCd } from './argo-cd.ts'
import { type FileChanges, Repository } from './repository.ts'
import { accessTo } from './settings.ts'

const EXAMPLE = join(import.meta.dirname, '../../examples/gitops/application.yaml')
const TIMEOUT_MILLIS = 180_000

export interface Health {
  readonly status: string
  readonly message: string
}

/** The health of one HeatStack in an Application's status. */
export function healthOf({ resources }: KubeObject, stack: string): Health | undefined {
  return resources?.find(({ kind, name }: KubeObject) => kind === 'HeatStack' && name === stack)?.health
}

/** The example's Application with a repository of its own, as a user of argocd-server sees it. */
export class Application {
  readonly repository = new Repository()
  /** In place of the example's. */
  syncOptions: readonly string[] | undefined
  /** In place of the example's number of retries. */
  retries: number | undefined
  readonly #argoCd: ArgoCd
  readonly #name: string
  readonly #path: string
  #destination: Namespace
  #revision: string | undefined

  constructor(argoCd: ArgoCd, destination: Namespace) {
    this.#argoCd = argoCd
    this.#destination = destination
    this.#name = destination.name
    this.#path = `applications/${destination.name}`
  }

  /** Commits, and tells Argo CD at once, as a webhook does. The first push creates the Application. */
  async push(changes: FileChanges): Promise<void> {
    const isFirst = this.#revision === undefined
    this.#revision = await this.repository.commit(changes)
    await (isFirst ? this.#save() : this.refresh())
  }

  async revert(): Promise<void> {
    this.#revision = await this.repository.revert()
    await this.refresh()
  }

  /** Gives the status once Argo CD has compared Git with the cluster anew. */
  async refresh(): Promise<KubeObject> {
    return (await this.#argoCd.request('GET', `${this.#path}?refresh=normal`)).status
  }

  /** Saves the Application with this destination, and with its current `syncOptions`. */
  async deployTo(destination: Namespace): Promise<void> {
    this.#destination = destination
    if (this.#revision) await this.#save()
  }

  /** The status, once it is about the last commit and passes `test`. */
  async until(test: (status: KubeObject) => unknown, goal = String(test)): Promise<KubeObject> {
    const deadline = Date.now() + TIMEOUT_MILLIS
    // Thirty tests poll at once, so a long wait asks less often.
    for (let pause = 400; ; await sleep(pause), pause = Math.min(pause * 1.25, 1500)) {
      const [{ status }] = (await this.#argoCd.request('GET', `applications?name=${this.#name}`)).items ?? [{}]
      // Argo CD removes the state of the last sync when it starts the next.
      if (status?.sync?.revision === this.#revision && test({ operationState: {}, ...status })) return status
      if (Date.now() < deadline) continue
      const { sync, health, conditions, operationState } = status ?? {}
      const { phase, message, syncResult } = operationState ?? {}
      const seen = { sync: sync?.status, health, conditions, phase, message, revision: syncResult?.revision }
      const resources = status?.resources?.map((each: KubeObject) => [each.name, each.status, each.health])
      throw new Error(`${this.#revision} never became ${goal}: ${JSON.stringify({ ...seen, resources })}`)
    }
  }

  /** Waits until no sync is running, the cluster equals the last commit, and the Application has this health. */
  untilSynced(wanted = 'Healthy'): Promise<KubeObject> {
    return this.until(
      ({ sync, health, operationState }) =>
        sync.status === 'Synced' && health.status === wanted && operationState.phase === 'Succeeded',
      `Synced and ${wanted}`,
    )
  }

  /** Waits until an attempt to sync the last commit has failed. Argo CD may still try again. */
  untilSyncFailed(): Promise<KubeObject> {
    return this.until(
      ({ operationState: state }) =>
        state.syncResult?.revision === this.#revision && state.finishedAt && state.phase !== 'Succeeded',
      'a failed sync',
    )
  }

  async untilHealth(stack: string, status: string, message: RegExp): Promise<Health> {
    const goal = `${status} at ${stack}: ${message}`
    for (const deadline = Date.now() + TIMEOUT_MILLIS; ; await sleep(1500)) {
      const health = healthOf(await this.until((each) => healthOf(each, stack)?.status === status, goal), stack)!
      if (message.test(health.message)) return health
      if (Date.now() > deadline) throw new Error(`${this.#revision} never became ${goal}: ${health.message}`)
      // While the health stays the same, Argo CD shows a new message only after a refresh.
      await this.refresh()
    }
  }

  /** Syncs by hand, and waits for that sync to succeed. */
  async sync(): Promise<void> {
    // Argo CD refuses a sync while another runs.
    const idle = await this.until(({ history, operationState }) => history && operationState.phase === 'Succeeded')
    const before = idle.history.at(-1).id
    await this.#argoCd.request('POST', `${this.#path}/sync`, { prune: true })
    await this.until(({ history, operationState }) => history.at(-1).id !== before && operationState.finishedAt)
  }

  /** The names of the actions that the web UI offers for a stack. */
  async enabledActions(stack: string): Promise<string[]> {
    const query = new URLSearchParams(this.#resource(stack))
    const { actions } = await this.#argoCd.request('GET', `${this.#path}/resource/actions?${query.toString()}`)
    return actions.flatMap(({ name, disabled }: KubeObject) => (disabled ? [] : [name]))
  }

  /** Sends what the web UI sends for a click. It leaves out the value of a blank field. */
  async runAction(stack: string, action: string, parameters: Record<string, string | undefined> = {}): Promise<void> {
    const resourceActionParameters = Object.entries(parameters).map(([name, value]) => ({ name, value }))
    const body = { ...this.#resource(stack), name: this.#name, action, resourceActionParameters }
    await this.#argoCd.request('POST', `${this.#path}/resource/actions/v2`, body)
  }

  /** Leaves what it has deployed. */
  async remove(): Promise<void> {
    if (this.#revision) await this.#argoCd.request('DELETE', `${this.#path}?cascade=false`)
    this.#revision = undefined
    this.repository.remove()
  }

  #resource(resourceName: string): Record<string, string> {
    return { group: 'heatstack.dev', version: 'v1', kind: 'HeatStack', namespace: this.#destination.name, resourceName }
  }

  async #save(): Promise<void> {
    const { spec }: KubeObject = load(readFileSync(EXAMPLE, 'utf8'))
    spec.source = { ...spec.source, repoURL: this.repository.url, path: '.' }
    spec.destination = { server: accessTo(this.#destination).server, namespace: this.#destination.name }
    spec.syncPolicy.syncOptions = this.syncOptions ?? spec.syncPolicy.syncOptions
    spec.syncPolicy.retry.limit = this.retries ?? spec.syncPolicy.retry.limit
    await this.#argoCd.request('POST', 'applications?upsert=true&validate=false', {
      metadata: { name: this.#name },
      spec,
    })
  }
}
