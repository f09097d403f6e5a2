import type { Limits } from '../hot/limits.ts'
import { TemplateError } from '../hot/problem.ts'
import { sizeOf } from '../hot/size.ts'
import type { Term } from '../hot/value.ts'
import { BYTE_STEPS, RESOURCE_STEPS } from '../hot/work.ts'
import type { Node } from './graph.ts'
import type { Wanted } from './wanted.ts'

/** The size of all that a walk would have stored. A small template can give one large value to thousands of members. */
export class Bulk {
  private readonly limits: Limits
  private readonly counted = new Set<object>()
  private bytes = 0

  constructor(limits: Limits) {
    this.limits = limits
  }

  add<C>(node: Node<C>, { properties, metadata }: Wanted): void {
    if (this.counted.has(node)) return
    this.counted.add(node)
    this.bytes += sizeOf(properties) + sizeOf(metadata)
    this.require(node, 0)
  }

  /** Before a group makes its members. */
  reserve<C>(node: Node<C>, members: number, each: Term): void {
    const bytes = members * sizeOf(each)
    this.require(node, bytes)
    // Binding the members takes a toll of its own.
    this.limits.toll?.((members * RESOURCE_STEPS) / 4 + bytes * BYTE_STEPS)
  }

  private require<C>({ definition }: Node<C>, more: number): void {
    const { stackBytes } = this.limits
    if (this.bytes + more <= stackBytes) return
    const message = `the properties of the stack's resources together are past the limit of ${stackBytes} bytes`
    throw TemplateError.at(definition.place, message)
  }
}
