import type { ExpectStatic } from 'vitest'
import { testCloud } from '../../../testbed/cloud/cloud.ts'
import { type CloudObject, CloudObjects } from './cloud-objects.ts'
import { Driver, type Revision, type Stage } from './driver.ts'
import type { Change, Expectation, Operation, Scenario, Tamper } from './scenario.ts'

/** A stack at rest, as much of a HeatStack's status as a scenario looks at. */
export interface Outcome {
  readonly stackStatus?: string
  readonly conditions?: readonly { readonly reason: string }[]
  readonly failure?: { readonly path?: string; readonly message: string }
  readonly outputs?: Record<string, unknown>
  readonly resources?: readonly { path: string; type: string; physicalId?: string; status: string }[]
}

/** One way to work a stack. Each method gives undefined if the stack is gone. */
export interface StackDriver {
  readonly name: string
  apply(revision: Revision): Promise<Outcome | undefined>
  markUnhealthy(path: string): Promise<Outcome | undefined>
  setPower(powerState: 'Running' | 'Suspended'): Promise<Outcome | undefined>
  delete(): Promise<Outcome | undefined>
}

interface Leaf extends CloudObject {
  readonly path: string
  readonly failed: boolean
}

/** One scenario in progress: performs steps, and describes their outcomes in the shape of `expect`. */
class Run {
  readonly driver: StackDriver
  readonly #cloud: CloudObjects
  /** The last good object at each path. */
  readonly #healthy = new Map<string, Leaf>()
  /** Every object that was ever listed, by type and id. */
  readonly #seen = new Map<string, Leaf>()
  /** The members of scaling groups, in order of appearance. */
  readonly #members: string[] = []
  readonly #foreign: CloudObject[] = []
  #revision: Revision

  constructor({ template, files, environment }: Scenario, driver: StackDriver, cloud: CloudObjects) {
    this.driver = driver
    this.#cloud = cloud
    this.#revision = { template, files, environment, parameters: {}, rollback: false }
  }

  perform(step: Operation): Promise<Outcome | undefined> {
    if ('create' in step) return this.driver.apply(this.#revise(step.create))
    if ('update' in step) return this.driver.apply(this.#revise(step.update))
    if ('mark_unhealthy' in step) return this.driver.markUnhealthy(step.mark_unhealthy)
    if ('delete' in step) return this.driver.delete()
    return this.driver.setPower('suspend' in step ? 'Suspended' : 'Running')
  }

  async tamper(tamper: Tamper): Promise<void> {
    if (tamper.delete) await this.#cloud.delete(this.#at(tamper.delete))
    if (tamper.foreign_port_on) {
      const network_id = this.#at(tamper.foreign_port_on).id
      this.#foreign.push(await this.#cloud.create('OS::Neutron::Port', { name: 'foreign', network_id }))
    }
    if (tamper.foreign_network_as) {
      const network = await this.#cloud.create('OS::Neutron::Net', { name: 'foreign' })
      this.#foreign.push(network)
      this.#revise({ parameters: { [tamper.foreign_network_as]: network.id } })
    }
    if (tamper.remove_foreign) await this.#cloud.delete(...this.#foreign.splice(0))
  }

  async describe(status: Outcome | undefined): Promise<Expectation> {
    const { stackStatus = '', conditions = [], failure, outputs = {} } = status ?? { stackStatus: 'DELETE_COMPLETE' }
    const before = [...this.#healthy.values()]
    const leaves = this.#leaves(status?.resources ?? [])
    const resources = this.#fates(leaves)
    const survivors = await this.#cloud.existing(before.filter(({ path }) => resources[path] !== 'kept'))
    const rejected = conditions.some(({ reason }) => reason === 'Invalid')
    return {
      status: stackStatus,
      rejected,
      resources,
      survivors: survivors.map(({ path }) => path).toSorted(),
      outputs: leaves.length > 0 && stackStatus.endsWith('COMPLETE') ? outputs : {},
      failed_path: rejected ? '' : (failure?.path ?? ''),
      reason_contains: failure?.message ?? '',
    }
  }

  /** Deletes whatever outlived the stack, and gives its paths. */
  async cleanUp(): Promise<string[]> {
    const unlisted = (await this.#cloud.named(this.driver.name))
      .filter(({ type, id }) => !this.#seen.has(`${type} ${id}`))
      .map((object) => ({ ...object, path: `${object.type} ${object.id}` }))
    const left = await this.#cloud.existing([...this.#seen.values(), ...unlisted])
    await this.#cloud.delete(...left, ...this.#foreign)
    return left.map(({ path }) => path).toSorted()
  }

  #at(path: string): Leaf {
    const leaf = this.#healthy.get(path)
    if (!leaf) throw new Error(`The stack has no object at ${path}`)
    return leaf
  }

  #revise({ parameters, files, rollback = false, ...replaced }: Change): Revision {
    const last = this.#revision
    const merged = { parameters: { ...last.parameters, ...parameters }, files: { ...last.files, ...files } }
    this.#revision = { ...last, ...replaced, ...merged, rollback }
    return this.#revision
  }

  #leaves(listed: NonNullable<Outcome['resources']>): Leaf[] {
    const rows = listed.filter(({ status }) => status !== 'DELETE_COMPLETE')
    const scaling = rows.filter(({ type }) => type.endsWith('AutoScalingGroup')).map(({ path }) => path)
    return rows
      .filter(({ type }) => !/(\.yaml|ResourceGroup|AutoScalingGroup)$/.test(type))
      .filter(({ path }) => !rows.some((other) => other.path.startsWith(`${path}/`)))
      .map(({ path, type, physicalId = '', status }) => {
        const [group = '', member = '', ...rest] = path.split('/')
        const steady = scaling.includes(group) ? [group, this.#memberName(member), ...rest].join('/') : path
        return { path: steady, type, id: physicalId, failed: status.endsWith('FAILED') }
      })
      .filter(({ id, failed }) => id || failed)
  }

  #memberName(random: string): string {
    if (!this.#members.includes(random)) this.#members.push(random)
    return `member${this.#members.indexOf(random)}`
  }

  #fates(leaves: readonly Leaf[]): Record<string, string> {
    const fates = new Map([...this.#healthy.keys()].map((path) => [path, 'deleted']))
    for (const leaf of leaves) {
      const before = this.#healthy.get(leaf.path)
      fates.set(leaf.path, leaf.failed ? 'failed' : !before ? 'created' : before.id === leaf.id ? 'kept' : 'replaced')
      if (!leaf.failed) this.#healthy.set(leaf.path, leaf)
      this.#seen.set(`${leaf.type} ${leaf.id}`, leaf)
    }
    for (const [path, fate] of fates) if (fate === 'deleted') this.#healthy.delete(path)
    return Object.fromEntries(fates)
  }
}

/** Goes on after a step that ends otherwise than expected, so that the stack is deleted in any case. */
export async function playWith(scenario: Scenario, driver: StackDriver, expect: ExpectStatic): Promise<void> {
  const cloud = new CloudObjects((await testCloud(scenario.cloud)).cloud)
  const run = new Run(scenario, driver, cloud)
  let deleted = false
  try {
    for (const [index, step] of scenario.steps.entries()) {
      if ('tamper' in step) {
        await run.tamper(step.tamper)
        continue
      }
      const status = await run.perform(step)
      const fragment = step.expect.reason_contains
      const expected = { ...step.expect, reason_contains: fragment && expect.stringContaining(fragment) }
      expect.soft(await run.describe(status), `step ${index + 1}`).toEqual(expected)
      deleted = status === undefined
    }
  } finally {
    if (!deleted) await run.tamper({ remove_foreign: true }).finally(() => run.driver.delete())
    expect.soft(await run.cleanUp(), 'left in the cloud').toEqual(scenario.retained.toSorted())
  }
  expect(deleted, 'the stack was deleted').toBe(true)
}

/** Plays a scenario as a HeatStack. */
export async function play(scenario: Scenario, stage: Stage, expect: ExpectStatic): Promise<void> {
  const driver = new Driver(stage, scenario.cloud)
  await playWith(scenario, driver, expect)
  expect(stage.watch.brokenRules(driver.name)).toEqual([])
}
