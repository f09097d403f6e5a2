import { expect, vi } from 'vitest'
import { startOperator } from '../../../testbed/operator/operator.ts'
import { echo, endToEnd, heatStack, hot, PATIENCE, ready } from '../harness.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

const NO_LIMITS = ['repeat-items', 'expression-steps', 'total-steps', 'value-bytes'].map(
  (name) => `--max-${name}=${10 ** 12}`,
)
const value = (of: unknown) => ({ type: 'OS::Heat::Value', properties: { value: of } })
const small = (name: string, text: string) =>
  heatStack(name, { template: { inline: echo() }, parameters: { value: text } })

/**
 * 32 million maps. Validation cannot know the list, so the stack starts on the light worker. They come in short lists,
 * because V8 ends the whole process, and not only the worker, if one large allocation is what reaches the limit.
 */
function hungry(name: string) {
  const list = { get_attr: ['list', 'value'] }
  const items = Array.from({ length: 400 }, (_, index) => `item ${index}`)
  const template = Array.from({ length: 200 }, () => ({ text: 'A B' }))
  const product = { repeat: { for_each: { A: list, B: list }, template } }
  return heatStack(name, { template: { inline: hot({ resources: { list: value(items), product: value(product) } }) } })
}

test('a stack that runs its worker out of heap twice is stalled, and those that shared the worker go on', async ({
  site,
  onTestFinished,
}) => {
  const start = async () => {
    const started = await startOperator({ cluster: site, namespaces: [site], args: NO_LIMITS, memoryLimitMib: 256 })
    onTestFinished(async () => void (await started.kill()))
    return started
  }
  let operator = await start()
  const deaths = () =>
    operator
      .logs()
      .split('\n')
      .filter((line) => line.includes('a worker thread died'))
      .map((line) => JSON.parse(line))
      .map(({ worker, stack, err }) => [worker, stack, err.code])
  const hook = JSON.stringify({ resource_registry: { resources: { held: { hooks: 'pre-create' } } } })
  const busy = heatStack('busy', { ...small('busy', 'done').spec, environments: [{ inline: hook }] })
  const large = (text: string) =>
    heatStack('large', { ...small('large', text).spec, files: { padding: { inline: 'x'.repeat(300_000) } } })
  const applyLarge = (text: string) =>
    site.kubectl(['apply', '--server-side', '-f', '-'], { input: JSON.stringify(large(text)) })
  await Promise.all([site.apply(small('idle', 'before'), busy), applyLarge('before')])
  await Promise.all([
    site.untilOutput('large', 'before'),
    site.untilOutput('idle', 'before'),
    site.until('busy', 'AwaitingHook'),
  ])

  await site.apply(hungry('hungry'))
  const stalled = await site.until('hungry', 'Failed')
  expect(stalled.status.conditions).toContainEqual(expect.objectContaining({ type: 'Stalled', status: 'True' }))
  expect(ready(stalled).message).toMatch(/out of memory.*change the spec or set the annotation heatstack.dev\/retry/)
  expect(deaths()).toEqual([
    ['light', 'hungry', 'ERR_WORKER_OUT_OF_MEMORY'],
    ['isolated', 'hungry', 'ERR_WORKER_OUT_OF_MEMORY'],
  ])
  await applyLarge('after')
  await site.untilOutput('large', 'after')
  // The heavy worker gave its memory to the isolated one, and came back only after that had died.
  expect(operator.logs().match(/(?<=on the )(heavy|isolated)(?= worker)|a worker thread died/g)).toEqual([
    'heavy',
    'a worker thread died',
    'isolated',
    'a worker thread died',
    'heavy',
  ])
  await site.apply(small('idle', 'after'), small('busy', 'done'))
  await Promise.all([site.untilOutput('idle', 'after'), site.untilOutput('busy', 'done')])

  // The next process does not try it either, until it is asked to.
  expect(await operator.stop()).toEqual({ code: 0, signal: null })
  operator = await start()
  await site.apply(small('idle', 'restarted'))
  await site.untilOutput('idle', 'restarted')
  expect(ready(await site.get('hs', 'hungry'))).toEqual(ready(stalled))
  expect(deaths()).toEqual([])
  await site.request('hungry', 'retry')
  await vi.waitUntil(() => deaths().length === 2, PATIENCE)
  await site.until('hungry', 'Failed')

  await site.kubectl(['delete', 'hs', 'hungry', 'idle', 'busy', 'large'])
  expect(await site.state()).toEqual([])
})
