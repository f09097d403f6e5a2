import { readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { load } from 'js-yaml'
import { z } from 'zod'
import { objectIn, textIn } from '../src/openstack/http/fields.ts'
import type { Cloud } from '../src/resources/cloud/cloud.ts'
import { api, testCloud } from '../testbed/cloud/cloud.ts'
import { outputOf } from '../testbed/process/process.ts'
import { secondsByGroup } from './processor.ts'
import { CLOUD } from './rig.ts'

const PROGRAM = join(import.meta.dirname, '../testbed/lab/openstack-lab')
const API_LOGS = ['nova-api', 'neutron-server', 'cinder-api', 'glance-api']
const HEAT_POLL_MILLIS = 500

const cloudsSchema = z.object({ clouds: z.record(z.string(), z.object({ auth: z.record(z.string(), z.string()) })) })
const endpointSchema = z.object({ interface: z.string(), url: z.string() })
const catalogSchema = z.array(z.object({ type: z.string(), endpoints: z.array(endpointSchema) }))

/** The real OpenStack, and its Heat as the peer. */
export class Lab {
  readonly cloud: Cloud
  readonly cloudsFile: string
  readonly cloudsYaml: string
  readonly #folder: string

  private constructor(cloud: Cloud, cloudsFile: string) {
    this.cloud = cloud
    this.cloudsFile = cloudsFile
    this.cloudsYaml = readFileSync(cloudsFile, 'utf8')
    this.#folder = dirname(cloudsFile)
  }

  static async connect(): Promise<Lab> {
    const cloudsFile = /OS_CLIENT_CONFIG_FILE='?([^'\s]+)/.exec(await outputOf(PROGRAM, ['env']))?.[1] ?? ''
    process.env.HEATSTACK_TEST_CLOUDS = cloudsFile
    return new Lab((await testCloud(CLOUD.name)).cloud, cloudsFile)
  }

  /**
   * The project's requests to Nova, Neutron, Cinder and Glance so far, without their query. One that a service makes to
   * another has the first one's request id in place of `None`.
   */
  requests(): string[][] {
    const ours = new RegExp(`\\[None req-\\S+ \\S+ ${this.cloud.projectId} .*"([A-Z]+ /[^ ?]*).* HTTP/1.1"`, 'g')
    const logs = API_LOGS.map((name) => readFileSync(join(this.#folder, 'log', `${name}.log`), 'latin1'))
    return logs.map((log) => [...log.matchAll(ours)].map(([, request = '']) => request))
  }

  async requestsDuring(work: () => Promise<unknown>): Promise<string[]> {
    const before = this.requests()
    await work()
    return this.requests().flatMap((log, index) => log.slice(before[index]?.length))
  }

  /** The processor time of each daemon so far, with its workers. */
  processorSeconds(): Map<string, number> {
    const groups = secondsByGroup()
    const files = readdirSync(join(this.#folder, 'run')).filter((file) => file.endsWith('.pid'))
    const leader = (file: string): number => Number.parseInt(readFileSync(join(this.#folder, 'run', file), 'utf8'), 10)
    return new Map(files.map((file) => [basename(file, '.pid'), groups.get(leader(file)) ?? 0]))
  }

  /** A token of the project's user, for requests that do not go through our OpenStack client. */
  async logIn(): Promise<{ token: string; authUrl: string; heatUrl: string }> {
    const auth = cloudsSchema.parse(load(this.cloudsYaml)).clouds[CLOUD.name]?.auth ?? {}
    const user = { name: auth.username, password: auth.password, domain: { name: auth.user_domain_name } }
    const identity = { methods: ['password'], password: { user } }
    const response = await fetch(`${auth.auth_url}/auth/tokens`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ auth: { identity, scope: { project: { id: this.cloud.projectId } } } }),
    })
    const { catalog } = z.object({ token: z.object({ catalog: catalogSchema }) }).parse(await response.json()).token
    const heat = catalog
      .find(({ type }) => type === 'orchestration')
      ?.endpoints.find((one) => one.interface === 'public')
    if (!heat) throw new Error("the lab's catalog has no Heat")
    return { token: response.headers.get('x-subject-token') ?? '', authUrl: auth.auth_url ?? '', heatUrl: heat.url }
  }

  /** Gives the stack's path. */
  async heatCreate(name: string, template: string): Promise<string[]> {
    const created = await api(this.cloud, 'orchestration').post(['stacks'], { stack_name: name, template })
    const path = ['stacks', name, textIn(objectIn(created.stack).id) ?? '']
    await this.#heatUntil(path, 'CREATE')
    return path
  }

  async heatDelete(path: readonly string[]): Promise<void> {
    await api(this.cloud, 'orchestration').delete(path)
    await this.#heatUntil(path, 'DELETE')
  }

  async #heatUntil(path: readonly string[], action: string): Promise<void> {
    for (;;) {
      const { stack } = await api(this.cloud, 'orchestration').get(path, { query: { resolve_outputs: false } })
      const { stack_status: status, stack_status_reason: reason } = objectIn(stack)
      if (status === `${action}_COMPLETE`) return
      if (status === `${action}_FAILED`) throw new Error(`Heat ended ${status}: ${textIn(reason)}`)
      await sleep(HEAT_POLL_MILLIS)
    }
  }
}
