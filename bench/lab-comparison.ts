import { setTimeout as sleep } from 'node:timers/promises'
import type { Lab } from './lab.ts'
import { idleSeconds } from './processor.ts'
import { figure, line, Samples } from './report.ts'

/** The services go on tidying for a moment after they have answered. */
export const REST_MILLIS = 3000

export function kindOf(request: string): string {
  return request.replaceAll(/[\da-f-]{32,36}/g, 'ID')
}

export function tally(requests: readonly string[]): string {
  const kinds = Map.groupBy(requests, kindOf)
  return [...kinds].map(([kind, { length }]) => `${length} ${kind}`).join(', ') || 'none'
}

/** Where the processor's time goes during `work`. The machine's speed varies, but its idle time shows waste in any run. */
async function profile<T>(lab: Lab, samples: Samples, name: string, work: () => Promise<T>): Promise<T> {
  const [before, idleBefore] = [lab.processorSeconds(), idleSeconds()]
  const result = await work()
  samples.add(`${name}, cores idle (s)`, idleSeconds() - idleBefore)
  const used = [...lab.processorSeconds()].map(([daemon, now]) => [daemon, now - (before.get(daemon) ?? 0)] as const)
  samples.add(
    `${name}, the cloud's CPU (s)`,
    used.reduce((sum, [, seconds]) => sum + seconds, 0),
  )
  const busy = used.filter(([, seconds]) => seconds >= 1).map(([daemon, seconds]) => `${daemon} ${figure(seconds)} s`)
  if (process.env.BENCH_REQUESTS) line(name, busy.join(', '))
  return result
}

/** Times several tools that build and delete the same objects on the lab, and counts their requests. */
export class LabComparison {
  readonly samples: Samples = new Samples()
  readonly #lab: Lab
  readonly #contenders: (() => Promise<void>)[] = []

  constructor(lab: Lab) {
    this.#lab = lab
  }

  /** Gives the requests that the work made. */
  async step(name: string, work: () => Promise<unknown>): Promise<string[]> {
    await sleep(REST_MILLIS)
    return this.#lab.requestsDuring(() => profile(this.#lab, this.samples, name, () => this.samples.time(name, work)))
  }

  add<T>(
    who: string,
    create: () => Promise<T>,
    remove: (made: T) => Promise<void>,
    between?: () => Promise<void>,
  ): void {
    this.#contenders.push(async () => {
      const made = Promise.withResolvers<T>()
      const creating = await this.step(`create: ${who}`, () => create().then(made.resolve))
      await between?.()
      const deleting = await this.step(`delete: ${who}`, () => made.promise.then(remove))
      this.samples.add(`requests for both: ${who}`, creating.length + deleting.length)
      if (process.env.BENCH_REQUESTS) line(who, `create: ${tally(creating)}; delete: ${tally(deleting)}`)
    })
  }

  /** Another contender goes first in each round. */
  async run(rounds: number): Promise<void> {
    const contenders = this.#contenders
    for (let round = 0; round < rounds; round++) {
      const first = round % contenders.length
      for (const contend of [...contenders.slice(first), ...contenders.slice(0, first)]) await contend()
    }
  }
}
