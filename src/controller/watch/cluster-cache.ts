import { ObjectMap } from '../../kube/object-map.ts'
import type { DataKind, ObjectName } from '../../kube/objects.ts'
import { Takers } from './takers.ts'
import type { ObjectStub, StackSummary } from './watched-objects.ts'

/** A worker's copy of what the main thread's watches see, so that it needs no watches of its own. */
export class ClusterCache {
  /** Of all HeatStacks, whichever thread or process runs them. */
  readonly summaries = new ObjectMap<StackSummary>()
  /** Of the objects that the operator made. */
  readonly stubs = { ConfigMap: new ObjectMap<ObjectStub>(), Secret: new ObjectMap<ObjectStub>() } as const
  readonly takers = new Takers()
  /** Until this resolves, only the namespaces of the worker's own stacks are whole. False says that the worker is closing. */
  readonly listed = Promise.withResolvers<boolean>()

  madeFor(stack: ObjectName, kind: DataKind, role: 'state' | 'outputs'): ObjectStub[] {
    return this.stubs[kind].list(stack.namespace).filter(({ of }) => of?.stack === stack.name && of.role === role)
  }
}
