import type { StackContext } from '../context/stack-context.ts'
import { movesOf, stacksIn } from '../machine/move-records.ts'
import { Failure } from '../model/failure.ts'
import { StateDamaged } from '../model/state-store.ts'
import { readState } from '../state/state.ts'
import type { MovingStack } from './placement.ts'
import type { StackAndRecord } from './transfer.ts'

/** The stacks that this one has moves with, or that name it in their `spec.moved`. */
export function relatedStacks({ state, otherStacks }: StackContext): string[] {
  const takers = otherStacks?.takers().map(({ name }) => name) ?? []
  return [...new Set([...stacksIn(movesOf(state.record)), ...takers])]
}

/** Another stack's stored state, for reading only. It is `fresh` if the stack has none. Throws Failure. */
export async function readOtherStack({ otherStacks, catalogue }: StackContext, name: string): Promise<MovingStack> {
  if (!otherStacks)
    throw new Failure('Template', `spec.moved needs the state of HeatStack ${name}, which is not available here`)
  const documents = await otherStacks.read(name)
  try {
    return { name, catalogue, digest: otherStacks.digestOf(name), state: readState(documents) }
  } catch (error) {
    if (!(error instanceof StateDamaged)) throw error
    throw new Failure('Template', `spec.moved needs the state of HeatStack ${name}. ${error.message}`)
  }
}

export function nameAndRecord({ name, state }: MovingStack): StackAndRecord {
  return { name, record: state.fresh ? undefined : state.record }
}
