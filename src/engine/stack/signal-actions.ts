import { resourceContext } from '../context/resource-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import type { Instance } from '../machine/instance.ts'
import { hasEnded } from '../machine/stack-record.ts'
import type { BackgroundWork } from './background-loop.ts'
import type { LiveStack } from './facts.ts'

/** Carries out in the cloud what stored signals ask for, such as starting a workflow. */
export function signalWork({ context: { state, catalogue } }: LiveStack): BackgroundWork {
  const isDue = (instance: Instance): boolean => {
    const { token, id, movedTo, action, data } = instance
    const type = token === undefined ? undefined : catalogue.types.get(instance.type)
    const isUsable = id !== '' && !movedTo && action !== 'DELETE'
    return type?.kind === 'object' && isUsable && type.signalActions?.isDue(data) === true
  }
  return {
    failure: ['SIGNAL_DELAYED', 'A signal could not be acted on yet, and will be tried again'],
    isDue: () => !hasEnded(state.record) && state.all().some(isDue),
    async run(context) {
      // A signal that is not stored would be delivered again after a crash.
      await state.flush()
      for (const instance of state.all()) {
        if (!isDue(instance)) continue
        const refusal = await objectTypeOf(context, instance).signalActions?.runNext(resourceContext(context, instance))
        if (refusal !== undefined) state.addEvent(instance, 'SIGNAL_FAILED', refusal, true)
      }
      await state.flush()
    },
  }
}
