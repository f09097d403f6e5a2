import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { API_VERSION, KIND, requestAnnotation } from '../../../src/api/names.ts'
import type { Status } from '../../../src/api/status.ts'
import type { Namespace } from '../../../testbed/cluster/kubernetes.ts'
import type { Change } from './scenario.ts'
import type { HeatStack, StackWatch } from './stack-watch.ts'

/** The whole input of a stack, never a patch. */
export type Revision = Required<Change>

/** Where stacks are applied: a namespace that an operator serves, with clouds.yaml in the Secret `openstack`. */
export interface Stage {
  readonly namespace: Namespace
  readonly watch: StackWatch
  readonly stepMillis: number
}

function token(): string {
  return randomBytes(4).toString('hex')
}

function isReconciling({ conditions }: Status): boolean {
  return conditions?.some(({ type }) => type === 'Reconciling') ?? true
}

function awaitsRetry({ conditions = [] }: Status): boolean {
  return conditions.some(({ reason }) => reason === 'ProgressingWithRetry')
}

/** One HeatStack, worked through kubectl. Every method gives its status once at rest, or undefined if it is gone. */
export class Driver {
  readonly name = `lc-${token()}`
  readonly #stage: Stage
  readonly #cloud: string
  readonly #requests = new Map<string, string>()
  #revision: Revision | undefined
  #powerState = 'Running'
  #deleting = false

  constructor(stage: Stage, cloud: string) {
    this.#stage = stage
    this.#cloud = cloud
  }

  /** Heat runs an update even for the input that it already has, which here takes a request. */
  apply(revision: Revision): Promise<Status | undefined> {
    if (isDeepStrictEqual({ ...this.#revision, rollback: revision.rollback }, revision))
      this.#requests.set('retry', token())
    this.#revision = revision
    return this.#send()
  }

  markUnhealthy(path: string): Promise<Status | undefined> {
    this.#requests.set('mark-unhealthy', `${path}@${token()}`)
    return this.#send()
  }

  setPower(powerState: 'Running' | 'Suspended'): Promise<Status | undefined> {
    this.#powerState = powerState
    return this.#send()
  }

  /** A failed delete resumes by itself; asking again only spares the wait. */
  async delete(): Promise<Status | undefined> {
    const { namespace, watch, stepMillis } = this.#stage
    if (!this.#revision) return undefined
    const retry = this.#deleting ? token() : undefined
    if (retry)
      await namespace.tryKubectl(['annotate', '--overwrite', 'hs', this.name, `${requestAnnotation('retry')}=${retry}`])
    else await namespace.kubectl(['delete', 'hs', this.name, '--wait=false'])
    this.#deleting = true
    const failed = ({ status }: HeatStack): boolean =>
      status?.stackStatus === 'DELETE_FAILED' &&
      awaitsRetry(status) &&
      (!retry || status.requests?.retry?.value === retry)
    return (await watch.until(this.name, failed, stepMillis))?.status
  }

  async #send(): Promise<Status | undefined> {
    const { namespace, watch, stepMillis } = this.#stage
    const input = JSON.stringify(this.#manifest())
    const args = ['apply', '--validate=false', '-f', '-', '-o', 'jsonpath={.metadata.generation}']
    const generation = Number(await namespace.kubectl(args, { input }))
    const atRest = ({ status }: HeatStack): boolean =>
      status?.observedGeneration === generation &&
      !isReconciling(status) &&
      [...this.#requests].every(([request, value]) => status.requests?.[request]?.value === value)
    const status = (await watch.until(this.name, atRest, stepMillis))?.status
    // Heat asks nobody before it deletes data, so the user of a scenario approves every plan.
    if (!status?.plan || this.#requests.get('approve') === status.plan.id) return status
    this.#requests.set('approve', status.plan.id)
    return this.#send()
  }

  #manifest(): object {
    const { template, files = {}, environment, parameters, rollback } = this.#revision ?? {}
    const annotations = Object.fromEntries([...this.#requests].map(([name, value]) => [requestAnnotation(name), value]))
    return {
      apiVersion: API_VERSION,
      kind: KIND,
      metadata: { name: this.name, annotations },
      spec: {
        cloud: { secretRef: { name: 'openstack' }, name: this.#cloud },
        template: { inline: template },
        files: Object.fromEntries(Object.entries(files).map(([path, inline]) => [path, { inline }])),
        environments: environment ? [{ inline: environment }] : [],
        parameters,
        rollbackOnFailure: rollback,
        powerState: this.#powerState,
      },
    }
  }
}
