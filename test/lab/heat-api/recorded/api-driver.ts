import { randomBytes } from 'node:crypto'
import { type Json, poll, type ProjectApi } from '../../../../testbed/heat-api/project-api.ts'
import type { Revision } from '../../../conformance/lifecycle/driver.ts'
import type { Outcome, StackDriver } from '../../../conformance/lifecycle/play.ts'

const linkOf = ({ links }: Json, wanted: string): string => links.find(({ rel }: Json) => rel === wanted).href

function bodyOf({ template, files, environment, parameters, rollback }: Revision): object {
  return { template, files, environment: environment || {}, parameters, disable_rollback: !rollback }
}

/** Makes the requests with which run.py records a scenario from Heat, and reads the answers in the same way. */
export class ApiDriver implements StackDriver {
  readonly name = `lc-${randomBytes(4).toString('hex')}`
  readonly #api: ProjectApi
  readonly #stepMillis: number
  #path = ''
  /** The newest event that has been read. */
  #marker = ''
  #revision: Revision | undefined

  constructor(api: ProjectApi, stepMillis: number) {
    this.#api = api
    this.#stepMillis = stepMillis
  }

  async apply(revision: Revision): Promise<Outcome | undefined> {
    this.#revision = revision
    if (this.#path === '') {
      this.#path = await this.#api.create({ stack_name: this.name, ...bodyOf(revision) })
      return this.#settle(revision.rollback)
    }
    const { status, body, text } = await this.#api.send('PUT', this.#path, bodyOf(revision))
    if (status === 202) return this.#settle(revision.rollback)
    if (status !== 400) throw new Error(`The update gave ${status}: ${text}`)
    return { ...(await this.#observe()), conditions: [{ reason: 'Invalid' }], failure: { message: body.error.message } }
  }

  async markUnhealthy(path: string): Promise<Outcome | undefined> {
    await this.#api.call('PATCH', linkOf((await this.#resources()).get(path), 'self'), { mark_unhealthy: true })
    // The mark is not this update's failure.
    await this.#newEvents()
    return this.apply(this.#revision!)
  }

  async setPower(powerState: 'Running' | 'Suspended'): Promise<Outcome | undefined> {
    await this.#api.call('POST', `${this.#path}/actions`, { [powerState === 'Running' ? 'resume' : 'suspend']: null })
    return this.#settle()
  }

  async delete(): Promise<Outcome | undefined> {
    if (this.#path === '') return undefined
    await this.#api.call('DELETE', this.#path)
    return this.#settle()
  }

  async #newEvents(): Promise<Json[]> {
    const marker = this.#marker && `&marker=${this.#marker}`
    const { events } = await this.#api.call('GET', `${this.#path}/events?sort_dir=asc${marker}`)
    this.#marker = events.at(-1)?.id ?? this.#marker
    return events
  }

  /** Follows events, as `--wait` does. */
  async #settle(rollback = false): Promise<Outcome | undefined> {
    const events: Json[] = []
    const last = rollback ? /_COMPLETE|ROLLBACK_FAILED/ : /_COMPLETE|_FAILED/
    const ended = async () => {
      events.push(...(await this.#newEvents()))
      return events.find((event) => event.resource_name === this.name && last.test(event.resource_status))
    }
    await poll(this.name, ended, this.#stepMillis)
    const outcome = await poll(this.name, () => this.#observe(), this.#stepMillis)
    if (outcome.stackStatus === 'DELETE_COMPLETE') return undefined
    const failed = events.find(({ resource_status }) => resource_status.endsWith('FAILED'))
    if (!failed) return outcome
    const message: string = failed.resource_status_reason
    const framed = [...message.matchAll(/\bresources[.[]([\w-]+)/g)].map(([, name]) => name)
    const names = framed.length > 0 ? framed : [failed.resource_name]
    return { ...outcome, failure: { message, path: names.filter((name) => name !== this.name).join('/') } }
  }

  /** By path. */
  async #resources(): Promise<Map<string, Json>> {
    const rows: Json[] = (await this.#api.call('GET', `${this.#path}/resources?nested_depth=5`)).resources
    const pathOf = (row: Json): string => {
      const around = linkOf(row, 'stack').split('/').at(-1)
      const parent = rows.find(({ physical_resource_id }) => physical_resource_id === around)
      return parent ? `${pathOf(parent)}/${row.resource_name}` : row.resource_name
    }
    return new Map(rows.map((row) => [pathOf(row), row]))
  }

  /** Undefined while anything is in progress. */
  async #observe(): Promise<Outcome | undefined> {
    const { stack_status: stackStatus, outputs = [] } = (await this.#api.call('GET', this.#path)).stack
    if (stackStatus === 'DELETE_COMPLETE') return { stackStatus }
    const resources = [...(await this.#resources())].map(([path, row]) => ({
      path,
      type: row.resource_type,
      physicalId: row.physical_resource_id,
      status: row.resource_status,
    }))
    const statuses = [stackStatus, ...resources.map(({ status }) => status)]
    if (statuses.some((status) => status.endsWith('IN_PROGRESS'))) return undefined
    const values = outputs.map(({ output_key, output_value }: Json) => [output_key, output_value])
    return { stackStatus, resources, outputs: Object.fromEntries(values) }
  }
}
