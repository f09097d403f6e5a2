import type { Clock } from '../../runtime/clock.ts'

/** Gives a test of whether this much time has passed since it was first asked. It bounds a wait that may never end. */
export function deadline({ clock }: { readonly clock: Clock }, millis: number): () => boolean {
  let end: number | undefined
  return () => {
    end ??= clock.now() + millis
    return clock.now() >= end
  }
}

/** Gives a test of whether a condition has held for this long without a break. */
export function lasting(context: { readonly clock: Clock }, millis: number): (holds: boolean) => boolean {
  let isOver: (() => boolean) | undefined
  return (holds) => {
    isOver = holds ? (isOver ?? deadline(context, millis)) : undefined
    return isOver?.() ?? false
  }
}
