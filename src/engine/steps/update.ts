import type { Reuse } from '../graph/decide.ts'
import type { JobContext } from '../context/job-context.ts'
import { typed } from '../resource/typed-properties.ts'

/** Changes an object in place. What it touches is durable first, so that a retry or a rollback covers all of it. */
export async function updateObject<C>(run: JobContext<C>, { instance, properties, changed }: Reuse): Promise<void> {
  const type = run.objectType(instance)
  const { releasing } = instance
  Object.assign(instance, { attempted: properties, dirty: changed, attributes: new Map(), released: undefined })
  run.state.touch(instance)
  await run.state.flush()
  run.signals.signal.throwIfAborted()
  const context = run.context(instance, properties)
  if (releasing) {
    await type.reclaim?.(context, releasing)
    instance.releasing = undefined
  }
  if (changed.length === 0) return
  const before = typed(type.properties, instance.properties)
  const change = { before, after: context.properties, changed: new Set(changed), data: instance.data }
  const id = await run.payloads.run(type, properties, async () =>
    type.update?.(context, { ...change, peer: (other) => context.peer(other) }),
  )
  if (id) instance.id = id
}
