import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Answer, byPassword, HeatClient, logIn } from '../../testbed/heat-api/client.ts'
import { PASSWORD } from '../../testbed/simulator/accounts.ts'

const PAUSE_MILLIS = 1000

const listSchema = z.object({ stacks: z.tuple([z.object({ id: z.string() })]) })
const detailsSchema = z.object({
  stack: z.object({ stack_status: z.string(), stack_status_reason: z.string().nullable() }),
})

/** A client of `heatstack-api` that logs in again after a 401 and repeats a request after a 503, and accepts no other fault. */
export class ApiUser {
  /** Requests that got a 503. */
  repeated = 0
  readonly #authUrl: string
  readonly #name: string
  #client: HeatClient

  /** `name` is a user of the simulator, and their project. */
  constructor(url: string, authUrl: string, name: string) {
    this.#client = new HeatClient({ url })
    this.#authUrl = authUrl
    this.#name = name
  }

  /** Creates, updates, reads and deletes one stack. */
  async live(name: string, template: string, parameters: object): Promise<void> {
    await this.#call('POST', '/stacks', { stack_name: name, template })
    const { stacks } = listSchema.parse(await this.get(`/stacks?name=${name}`))
    const stack = `/stacks/${name}/${stacks[0].id}`
    await this.#until(stack, 'CREATE_COMPLETE')
    await this.#call('PUT', stack, { template, parameters })
    await this.#until(stack, 'UPDATE_COMPLETE')
    for (const part of ['resources', 'events', 'outputs']) await this.get(`${stack}/${part}`)
    await this.#call('DELETE', stack)
    await this.#until(stack, 'DELETE_COMPLETE')
  }

  get(path: string): Promise<unknown> {
    return this.#call('GET', path)
  }

  async #until(stack: string, wanted: string): Promise<void> {
    for (;;) {
      const { stack_status: status, stack_status_reason: reason } = detailsSchema.parse(await this.get(stack)).stack
      if (status === wanted) return
      if (!status.endsWith('_IN_PROGRESS')) throw new Error(`${stack} is ${status}, not ${wanted}: ${reason}`)
      await sleep(PAUSE_MILLIS)
    }
  }

  async #call(method: string, path: string, body?: object): Promise<unknown> {
    for (let isRepeat = false; ; isRepeat = true) {
      const answer = await this.#send(method, path, body)
      const { status, text } = answer
      // A request that got a 503 may have been carried out all the same.
      const wasDone = isRepeat && ((method === 'POST' && status === 409) || (method === 'DELETE' && status === 404))
      if (status < 300 || wasDone) return answer.body
      if (status !== 503) throw new Error(`${method} ${path} got ${status}: ${text}`)
      this.repeated++
      await sleep(PAUSE_MILLIS)
    }
  }

  async #send(method: string, path: string, body?: object): Promise<Answer> {
    for (;;) {
      const answer = this.#client.options.token === undefined ? undefined : await this.#client.send(method, path, body)
      if (answer && answer.status !== 401) return answer
      // The simulator's faults hit this login too.
      await logIn(this.#authUrl, byPassword(this.#name, PASSWORD, this.#name)).then(
        (login) => (this.#client = this.#client.with(login)),
        () => sleep(PAUSE_MILLIS),
      )
    }
  }
}
