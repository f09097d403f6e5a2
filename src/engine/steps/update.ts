import type { JobContext } from '../context/job-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import type { Reuse } from '../graph/decide.ts'
import { typed } from '../resource/typed-properties.ts'

/** Changes an object in place. What it touches is durable first, so that a retry or a rollback covers all of it. */
export async function updateObject(context: JobContext, { instance, properties, changed }: Reuse): Promise<void> {
  const type = objectTypeOf(context, instance)
  const { releasing } = instance
  Object.assign(instance, { attempted: properties, dirty: changed, attributes: new Map(), released: undefined })
  context.state.touch(instance)
  await context.state.flush()
  context.signals.signal.throwIfAborted()
  const resource = resourceContext(context, instance, properties)
  if (releasing) {
    await type.reclaim?.(resource, releasing)
    instance.releasing = undefined
  }
  if (changed.length === 0) return
  const before = typed(type.properties, instance.properties)
  const change = { before, after: resource.properties, changed: new Set(changed), data: instance.data }
  const id = await context.payloads.run(type, properties, async () =>
    type.update?.(resource, { ...change, peer: (other) => resource.peer(other) }),
  )
  if (id) instance.id = id
}
