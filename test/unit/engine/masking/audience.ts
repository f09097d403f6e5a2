import { conditions } from '../../../../src/controller/status/conditions.ts'
import { toData } from '../../../../src/controller/status/outputs.ts'
import { render } from '../../../../src/controller/status/render.ts'
import { Failure } from '../../../../src/engine/model/failure.ts'
import type { Catalogue } from '../../../../src/engine/resource/catalogue.ts'
import type { ObjectType } from '../../../../src/engine/resource/resource-type.ts'
import { anything, boolean, map, string } from '../../../../src/engine/resource/schema.ts'
import type { StackEvent } from '../../../../src/engine/model/stack-status.ts'
import type { SourceFile, StackInput } from '../../../../src/hot/core/definition.ts'
import { fromPlain } from '../../../../src/hot/value/plain.ts'
import { type Dict, Secret, type Term } from '../../../../src/hot/value/value.ts'
import { catalogue } from '../../../../src/resources/catalogue.ts'
import { Guested, type Plain } from '../../signals/guest.ts'
import type { HarnessOptions } from '../../../../testbed/engine/engine.ts'

export const hot = (body: object) => JSON.stringify({ heat_template_version: '2021-04-16', ...body })
export const param = (...path: string[]) => ({ get_param: path })
export const thing = (properties: object = {}) => ({ type: 'Test::Thing', properties })

export interface Sources {
  /** From a Secret. */
  secrets?: Record<string, unknown>
  parameters?: Record<string, unknown>
  files?: Record<string, string>
  secretFiles?: Record<string, string>
  secretEnvironment?: object
  secretTemplate?: boolean
}

/** Every parameter that is given is declared, unless the template does that itself. */
export function input(template: Plain, sources: Sources = {}): StackInput {
  const { secrets = {}, parameters = {}, files = {}, secretFiles = {}, secretEnvironment, secretTemplate } = sources
  const values = new Map<string, Term>(fromPlain(parameters) as Dict)
  for (const [name, value] of Object.entries(secrets)) values.set(name, new Secret(fromPlain(value)))
  const declared = Object.fromEntries([...values.keys()].map((name) => [name, { type: 'string' }]))
  const listed = (texts: Record<string, string>, secret: boolean): SourceFile[] =>
    Object.entries(texts).map(([path, text]) => ({ path, text, secret }))
  const text = hot({ ...template, parameters: { ...declared, ...template.parameters } })
  return {
    template: { path: 'template.yaml', text, secret: secretTemplate },
    environments: listed(secretEnvironment ? { 'environment.yaml': JSON.stringify(secretEnvironment) } : {}, true),
    files: [...listed(files, false), ...listed(secretFiles, true)],
    parameters: values,
  }
}

/** A cloud of one type, which says whatever the test tells it to. */
export class TalkativeCloud {
  readonly things = new Map<string, Plain>()
  /** Its error for a thing with `refused: true`, and for a drift check. */
  complaint = ''
  /** The `remark` attribute of every thing. */
  remark: unknown = null
  private serial = 0

  get catalogue(): Catalogue<unknown> {
    const type: ObjectType<unknown> = {
      kind: 'object',
      name: 'Test::Thing',
      summary: 'A thing.',
      cloudless: true,
      properties: {
        name: string('Its name.').updatable(),
        named: boolean('Whether its name is its id, as with a key pair.'),
        refused: boolean('Whether the cloud refuses it.'),
        labels: map('Shown as given.').updatable(),
        payload: anything('Never shown.').updatable(),
      },
      attributes: { name: 'Its name.', labels: 'Its labels.', remark: 'What the cloud says of it.' },
      create: async ({ properties }) => {
        const blockedBy = [{ type: 'thing', id: this.complaint }]
        if (properties.refused) throw new Failure('Rejected', `Refused: ${this.complaint}`, { blockedBy })
        const id = properties.named ? String(properties.name) : `net-${++this.serial}`
        this.things.set(id, properties)
        return id
      },
      update: async ({ id, properties }) => void this.things.set(id, properties),
      check: async () => {
        if (this.complaint) throw new Failure('Rejected', this.complaint)
        return { kind: 'ok' }
      },
      delete: async ({ id }) => void this.things.delete(id),
      read: async ({ id }) =>
        this.things.has(id) ? (fromPlain({ ...this.things.get(id), remark: this.remark }) as Dict) : undefined,
    }
    return { ...catalogue, types: new Map([...catalogue.types, [type.name, type as never]]) } as Catalogue<unknown>
  }
}

function stringsOf(data: unknown): string[] {
  if (typeof data !== 'object' || data === null) return data === undefined ? [] : [String(data)]
  return Object.entries(data).flatMap(([key, item]) => [key, ...stringsOf(item)])
}

/** A stack, and what someone who may not read Secrets sees of it. */
export class Watched extends Guested {
  readonly cloud: TalkativeCloud
  readonly log: StackEvent[]

  constructor(options: HarnessOptions<unknown> = {}) {
    const cloud = new TalkativeCloud()
    const log: StackEvent[] = []
    super({ catalogue: cloud.catalogue, onEvent: (event) => log.push(event), ...options })
    this.cloud = cloud
    this.log = log
  }

  get configMap() {
    return toData('ConfigMap', this.view.outputs ?? new Map())
  }

  /** Status with its conditions, the ConfigMap, and the events that went to Kubernetes and the log. */
  get inPublic(): string {
    const { view } = this
    const { generation = 0, readiness, drift } = view
    const status = { ...render(view), conditions: conditions({ generation, readiness, drift }, [], 0) }
    return stringsOf([status, view.events, this.configMap, this.log]).join('\n')
  }
}
