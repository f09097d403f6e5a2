import { expect } from 'vitest'
import type { StackView } from '../../../src/engine/model/stack-status.ts'
import type { Api, Cloud, Service } from '../../../src/resources/cloud/cloud.ts'
import { testCloud } from '../../../testbed/cloud/cloud.ts'
import { Harness } from '../../../testbed/engine/engine.ts'
import { unique } from '../catalogue/row.ts'

/** Stands in for some of a service's calls, to play a cloud that differs from the lab. */
export type Variation = (real: Api, service: Service) => Partial<Api>

let count = 0

export function expectDone({ failure, readiness }: StackView) {
  expect(failure?.message).toBeUndefined()
  expect(readiness.kind).toBe('done')
}

/** Runs `work` with a stack of the lab's administrator, and deletes the stack afterwards. */
export async function withStack(
  work: (stack: Harness<Cloud>) => Promise<void>,
  vary: Variation = () => ({}),
  name = unique(`admin${++count}`),
) {
  const { access, connection, cloud } = await testCloud('admin')
  const varied: Cloud = {
    ...cloud,
    api: (service, signals) => ({ ...cloud.api(service, signals), ...vary(cloud.api(service, signals), service) }),
  }
  const stack = new Harness<Cloud>({
    name,
    cloud: { ...access, connect: async () => ({ ...connection, cloud: varied }) },
    policy: { timeoutMillis: 180_000 },
  })
  try {
    await work(stack)
  } finally {
    const { failure, released } = await stack.delete().finally(() => stack.stop())
    expect(released || failure?.message).toBe(true)
  }
}
