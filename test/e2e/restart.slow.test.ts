import { expect } from 'vitest'
import { configMap, echo, endToEnd, heatStack, PATIENCE } from './harness.ts'
import { Scrape } from './scrape.ts'

const test = endToEnd({ sites: 1, shareOperator: false })

/** More than are loaded at once after a restart. */
const UNTOUCHED = ['a', 'b', 'c', 'd', 'e', 'f']

test('a restart finds what changed meanwhile, and writes nothing for the other stacks', async ({ site, suite }) => {
  const template = { inline: echo() }
  const echoing = (name: string, value: string) =>
    heatStack(name, { template, parameters: { value }, drift: { mode: 'Disabled' } })
  const parametersFrom = [{ name: 'value', configMapKeyRef: { name: 'input', key: 'value' } }]
  const first = await suite.start([site])
  await site.apply(
    configMap('input', { value: 'one' }),
    heatStack('reader', { template, parametersFrom }),
    ...[...UNTOUCHED, 'updated'].map((name) => echoing(name, 'one')),
  )
  for (const name of [...UNTOUCHED, 'updated', 'reader']) await site.untilOutput(name, 'one')
  await first.stop()
  const versions = async () =>
    [...(await site.list('hs')), ...(await site.state())]
      .filter(({ metadata }) => UNTOUCHED.includes(metadata.annotations['heatstack.dev/stack'] ?? metadata.name))
      .map(({ metadata }) => metadata.resourceVersion)
  const before = await versions()
  expect(before).toHaveLength(2 * UNTOUCHED.length)

  await site.apply(configMap('input', { value: 'two' }), echoing('updated', 'two'), echoing('new', 'two'))
  const second = await suite.start([site], '--unload-after=0s', '--log-level=debug')
  for (const name of ['reader', 'updated', 'new']) await site.untilOutput(name, 'two')
  const unloaded = () => new Set(second.logs().match(/"stack":"\w+"(?=.*unloaded the idle stack)/g)).size
  await expect.poll(unloaded, PATIENCE).toBe(UNTOUCHED.length + 3)
  expect(await versions()).toEqual(before)
  expect((await Scrape.of(second)).sum('heatstack_stacks', { state: 'ready' })).toBe(UNTOUCHED.length + 3)
})
