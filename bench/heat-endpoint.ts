import { setTimeout as sleep } from 'node:timers/promises'
import PQueue from 'p-queue'
import { z } from 'zod'

const POLL_MILLIS = 500
/** The lab's Heat has two engine workers. */
const WRITES_AT_ONCE = 4
/** Heat works on all at once, and hundreds overflow the lab Keystone's queue of connections. */
const DELETES_AT_ONCE = 50
const listSchema = z.object({
  stacks: z.array(z.object({ id: z.string(), stack_name: z.string(), stack_status: z.string() })),
})

export type ListedStack = z.output<typeof listSchema>['stacks'][number]

export const pathTo = ({ stack_name: name, id }: ListedStack): string => `/stacks/${name}/${id}`

/** One project's URL at a server of Heat's API, and the stacks there whose names have a prefix. */
export class HeatEndpoint {
  readonly name: string
  readonly url: string
  readonly token: string
  readonly prefix: string

  constructor({ name, url, token, prefix }: Pick<HeatEndpoint, 'name' | 'url' | 'token' | 'prefix'>) {
    this.name = name
    this.url = url
    this.token = token
    this.prefix = prefix
  }

  /** The whole body of a successful answer. */
  async request(method: string, path: string, body?: object): Promise<string> {
    const headers = { 'x-auth-token': this.token, 'content-type': 'application/json', accept: 'application/json' }
    const response = await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) })
    const text = await response.text()
    if (!response.ok) throw new Error(`${this.name} answered ${method} ${path} with ${response.status}: ${text}`)
    return text
  }

  /** Each name gets the prefix. Gives all the stacks once none is in progress. */
  async create(templates: ReadonlyMap<string, string>): Promise<ListedStack[]> {
    await this.#each([...templates], ([name, template]) =>
      this.request('POST', '/stacks', { stack_name: this.prefix + name, template }),
    )
    return this.#atRest()
  }

  /** Deletes those whose names go on in this way after the prefix. */
  async delete(start = ''): Promise<void> {
    const doomed = (await this.#list()).filter(({ stack_name: name }) => name.startsWith(this.prefix + start))
    const waiting = doomed.filter(({ stack_status: status }) => status !== 'DELETE_IN_PROGRESS')
    do {
      await this.#each(waiting.splice(0, DELETES_AT_ONCE), (stack) => this.request('DELETE', pathTo(stack)))
      await this.#atRest(waiting)
    } while (waiting.length > 0)
    // heatstack-api removes a deleted stack's application credential at its user's next request.
    await this.#list()
  }

  /** Fails only once no request is under way, so that a clean-up finds every stack. */
  async #each<T>(items: readonly T[], send: (item: T) => Promise<unknown>): Promise<void> {
    const queue = new PQueue({ concurrency: WRITES_AT_ONCE })
    const results = await Promise.allSettled(items.map((item) => queue.add(() => send(item))))
    for (const result of results) if (result.status === 'rejected') throw result.reason
  }

  async #list(): Promise<ListedStack[]> {
    const { stacks } = listSchema.parse(JSON.parse(await this.request('GET', '/stacks')))
    return stacks.filter(({ stack_name: name }) => name.startsWith(this.prefix))
  }

  async #atRest(ignored: readonly ListedStack[] = []): Promise<ListedStack[]> {
    for (; ; await sleep(POLL_MILLIS)) {
      const stacks = (await this.#list()).filter(({ id }) => !ignored.some((each) => each.id === id))
      if (stacks.some(({ stack_status: status }) => status.endsWith('_IN_PROGRESS'))) continue
      const failed = stacks.find(({ stack_status: status }) => status.endsWith('_FAILED'))
      if (failed) throw new Error(`${failed.stack_name} ended ${failed.stack_status} on ${this.name}`)
      return stacks
    }
  }
}
