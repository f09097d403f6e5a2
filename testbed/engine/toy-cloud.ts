import { Failure } from '../../src/engine/model/failure.ts'
import type { Clock } from '../../src/runtime/clock.ts'

export type Kind = 'net' | 'port' | 'server' | 'volume' | 'link'
export type Fields = Record<string, string | number | undefined>

export interface Thing {
  readonly id: string
  readonly kind: Kind
  /** `stranger` for none. */
  marker: string
  readonly fields: Fields
  readonly readyAt: number
  error?: boolean
}

/** The fields that name another object, which cannot then be deleted. */
const USES: Partial<Record<Kind, string[]>> = { port: ['net'], link: ['server', 'volume'], server: ['port'] }
/** The field that no two objects of a kind may share. */
export const EXCLUSIVE: Partial<Record<Kind, string>> = { net: 'cidr', port: 'ip', server: 'port', link: 'volume' }

/** A cloud with OpenStack's hazards (no idempotency, exclusive things, slow and failing builds) and none of its bulk. */
export class ToyCloud {
  readonly things = new Map<string, Thing>()
  /** Contents by token. */
  readonly snapshots = new Map<string, Fields[string]>()
  /** Ids that may not be read. */
  readonly unreadable = new Set<string>()
  /** Every change, in order, such as `create net net-1`. */
  readonly log: string[] = []
  /** Who makes the request that is taking effect. */
  caller: unknown
  /** Told before an update or a delete, and after the others. */
  watch?: (change: 'create' | 'mark' | 'update' | 'delete', thing: Thing) => void
  private serial = 0
  private readonly clock: Clock

  constructor(clock: Clock) {
    this.clock = clock
  }

  ofKind(kind: Kind) {
    return [...this.things.values()].filter((thing) => thing.kind === kind)
  }

  read(id: string) {
    if (this.unreadable.has(id))
      throw new Failure('Rejected', 'the policy does not allow this', { requestId: 'req-403' })
    return structuredClone(this.things.get(id))
  }

  create(kind: Kind, marker: string, fields: Fields) {
    this.admit(kind, '', fields)
    const id = `${kind}-${++this.serial}`
    const delay = kind === 'server' ? Number(fields.boot ?? 2) * 1000 : kind === 'volume' ? 500 : 0
    this.things.set(id, {
      id,
      kind,
      marker,
      fields: { ...fields },
      readyAt: this.clock.now() + delay,
      error: fields.flavor === 'impossible',
    })
    this.log.push(`create ${id}`)
    this.watch?.('create', this.things.get(id)!)
    return id
  }

  update(id: string, fields: Fields) {
    const thing = this.things.get(id)
    if (!thing) throw new Failure('Rejected', `${id} could not be found`, { requestId: 'req-404' })
    this.admit(thing.kind, id, fields)
    this.watch?.('update', thing)
    Object.assign(thing.fields, fields)
    this.log.push(`update ${id}`)
  }

  mark(id: string, marker: string) {
    const thing = this.things.get(id)
    if (!thing) return
    thing.marker = marker
    this.watch?.('mark', thing)
  }

  delete(id: string) {
    const users = [...this.things.values()].filter(({ kind, fields }) =>
      USES[kind]?.some((name) => fields[name] === id),
    )
    if (users.length > 0) {
      throw new Failure('InUse', `${id} is in use`, {
        blockedBy: users.map((user) => ({ type: user.kind, id: user.id })),
      })
    }
    if (this.things.has(id)) this.watch?.('delete', this.things.get(id)!)
    if (this.things.delete(id)) this.log.push(`delete ${id}`)
  }

  private admit(kind: Kind, id: string, fields: Fields) {
    if (fields.name === 'forbidden') throw new Failure('Rejected', 'that name is forbidden', { requestId: 'req-400' })
    if (String(fields.name).startsWith('echo')) throw new Failure('Rejected', `the name ${fields.name} is too long`)
    for (const name of USES[kind] ?? []) {
      if (fields[name] !== undefined && !this.things.has(String(fields[name])))
        throw new Failure('Rejected', `no such ${name}`)
    }
    const name = EXCLUSIVE[kind]
    const taken =
      name &&
      fields[name] !== undefined &&
      this.ofKind(kind).find((other) => other.id !== id && other.fields[name] === fields[name])
    if (taken) throw new Failure('InUse', `${name} ${fields[name]} is taken by ${taken.id}`, { requestId: 'req-409' })
  }
}
